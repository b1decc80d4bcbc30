# shellcheck shell=bash
# What the library adds to a stripped program, in a release build by SwiftPM.

most_list_bytes=2200000

# Prints the bytes of the program in Tests/Size. The arguments after the project's root go to the compiler.
program_bytes() {
  local program=$1/.build/size-program
  swiftc -O "$1/Tests/Size/main.swift" -o "$program" -Xlinker --gc-sections -Xlinker --strip-all "${@:2}" >&2 &&
    wc -c <"$program"
}

# Fails if the list misses its target. The project's root is its argument.
measure_sizes() {
  if [ "$(uname)" != Linux ]; then
    say "SKIPPED: size, which is measured on Linux only"
    return
  fi
  local build=$1/.build/release plain list account verdict='met   '
  local with_list=(-I "$build/Modules") with_account=(-D WITH_ACCOUNT -I "$1/Modules/store-file/Sources/CPaginatorZlib" -lz)
  # The build's folders also have the objects of files that have been deleted.
  local object
  while IFS= read -r object; do
    case $object in
      */PaginatorCore.build/* | */PaginatorAsync.build/* | */PaginatorList.build/*) with_list+=("$object") ;;
      */PaginatorFileStore.build/* | */PaginatorAccount.build/*) with_account+=("$object") ;;
    esac
  done < <(xargs printf '%s\n' <"$build/paginator-benchmarks.product/Objects.LinkFileList")
  plain=$(program_bytes "$1") || return
  list=$(program_bytes "$1" "${with_list[@]}") || return
  account=$(program_bytes "$1" "${with_list[@]}" "${with_account[@]}") || return
  [ $((list - plain)) -le "$most_list_bytes" ] || verdict=MISSED
  echo
  echo size
  echo "  $verdict a list adds $(((list - plain) / 1000)) KB (at most $((most_list_bytes / 1000)))"
  echo "         an account, with its lists, adds $(((account - plain) / 1000)) KB"
  [ "$verdict" != MISSED ]
}
