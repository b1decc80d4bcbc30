"""Type-checks the package's products for each of its Apple platforms, with the Linux toolchain.

Linux's standard library and Foundation are built from sources that say when each API came to Apple's platforms. The
compiler enforces that only for an Apple target, and then refuses those modules because their headers name Linux.
So it is given copies whose headers name the Apple platform. Clang still reads Linux's C headers.

Code under `#if canImport(Darwin)`, Objective-C's API and watchOS's 32-bit `Int` are not checked.
"""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WORK = Path(".build/availability").resolve()
# For each platform in a manifest: its name in a triple, and the folder where the compiler looks for its modules.
# visionOS needs its SDK's table of iOS versions. Its first version has the API of iOS 17, so iOS covers it.
NAMES = {
    "ios": ("ios", "iphoneos"),
    "macos": ("macos", "macosx"),
    "tvos": ("tvos", "appletvos"),
    "watchos": ("watchos", "watchos"),
}
# It came with iOS 18, macOS 15 and their like.
TOO_NEW = "let wide: Int128 = 0\n"


def read_json(*command: str) -> Any:
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@dataclass(frozen=True)
class Toolchain:
    triple: str
    resources: Path

    def disguise(self, platform: str) -> None:
        """Puts copies of Linux's modules where the compiler looks for those of `platform`."""
        system, folder = NAMES[platform]
        # The header's name has a fixed length, so zeros in the version make up the difference.
        label = f"arm64-apple-{system}" + "1".zfill(len(self.triple) - len(f"arm64-apple-{system}"))
        for original in self.resources.glob(f"linux/*.swiftmodule/{self.triple}.swiftmodule"):
            copy = WORK / "resources" / folder / original.parent.name / f"arm64-apple-{system}.swiftmodule"
            copy.parent.mkdir(parents=True)
            copy.write_bytes(original.read_bytes().replace(self.triple.encode(), label.encode(), 1))

    def share_headers(self) -> list[str]:
        """Gives the flags with which an Apple target finds Glibc's module, as a Linux target does by itself."""
        (WORK / "resources").mkdir(parents=True)
        for entry in self.resources.iterdir():
            (WORK / "resources" / entry.name).symlink_to(entry)
        glibc = self.resources / "linux" / self.triple.partition("-")[0]
        files = [
            {"type": "file", "name": name, "external-contents": str(glibc / source)}
            for name, source in [("module.modulemap", "glibc.modulemap"), ("SwiftGlibc.h", "SwiftGlibc.h")]
        ]
        root = {"type": "directory", "name": "/usr/include", "contents": files}
        overlay = WORK / "overlay.json"
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        clang = ["-ivfsoverlay", str(overlay), "-Xclang", "-fbuiltin-headers-in-system-modules"]
        return ["-clang-target", self.triple, *(word for flag in clang for word in ("-Xcc", flag))]


def build_order(targets: dict[str, Any], names: list[str]) -> list[str]:
    """`names` and all that they depend on, each after its dependencies."""
    order: list[str] = []
    for name in names:
        order += [*build_order(targets, targets[name].get("target_dependencies", [])), name]
    return list(dict.fromkeys(order))


def problem_on(platform: dict[str, str], modules: list[Any], flags: list[str]) -> str | None:
    """The compiler's complaint about the first module that does not compile for `platform`."""
    triple = f"arm64-apple-{NAMES[platform['name']][0]}{platform['version']}"
    built = WORK / triple
    built.mkdir()

    def complaint(name: str, files: list[Path]) -> str | None:
        command = ["swift-frontend", "-emit-module", "-target", triple, *flags, "-I", str(built)]
        command += ["-module-name", name, "-o", str(built / f"{name}.swiftmodule"), *map(str, files)]
        run = subprocess.run(command, check=False, capture_output=True, text=True)
        return run.stderr if run.returncode else None

    # A toolchain that has stopped enforcing availability this way must not pass everything.
    (built / "Probe.swift").write_text(TOO_NEW)
    answer = complaint("Probe", [built / "Probe.swift"]) or "It compiled."
    if "is only available in" not in answer:
        return (
            f"This toolchain cannot check {triple}, since it does not refuse `Int128` as too new:\n{answer}"
        )
    for module in modules:
        if errors := complaint(module["name"], [Path(module["path"], file) for file in module["sources"]]):
            return f"{module['name']} does not compile for {triple}:\n{errors}"
    return None


def main() -> list[str]:
    info = read_json("swiftc", "-print-target-info")
    toolchain = Toolchain(info["target"]["moduleTriple"], Path(info["paths"]["runtimeResourcePath"]))
    package = read_json("swift", "package", "describe", "--type", "json")
    targets = {target["name"]: target for target in package["targets"]}
    libraries = [product["name"] for product in package["products"] if "library" in product["type"]]
    needed = [targets[name] for name in build_order(targets, libraries)]

    shutil.rmtree(WORK, ignore_errors=True)
    flags = toolchain.share_headers() + ["-swift-version", "6", "-parse-as-library", "-disable-objc-interop"]
    flags += ["-resource-dir", str(WORK / "resources"), "-module-cache-path", str(WORK / "cache")]
    flags += ["-plugin-path", str(toolchain.resources / "host/plugins")]
    flags += [f"-I{target['path']}" for target in needed if target["type"] == "system-target"]
    modules = [target for target in needed if target["type"] == "library"]
    platforms = [platform for platform in package["platforms"] if platform["name"] != "visionos"]
    for platform in platforms:
        toolchain.disguise(platform["name"])
    with ThreadPoolExecutor() as pool:
        problems = pool.map(lambda platform: problem_on(platform, modules, flags), platforms)
    return [problem for problem in problems if problem]


if __name__ == "__main__":
    sys.exit("\n".join(main()) or None)
