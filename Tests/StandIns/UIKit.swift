// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

// The declarations of UIKit that the manual's samples use, so that those can be type-checked on Linux.
// Nothing here draws or runs.

@_exported import Foundation

extension IndexPath {
  public init(row: Int, section: Int) { self = [section, row] }
  public var row: Int { self[1] }
}

public struct UIEdgeInsets {
  public var top: CGFloat = 0
}

@MainActor public final class UIAction {
  public init(handler: @escaping (UIAction) -> Void) {}
}

@MainActor open class UIView: NSObject {
  public var frame = CGRect.zero
  public var window: UIView? { nil }
  public func layoutIfNeeded() {}
  public class func performWithoutAnimation(_ actions: () -> Void) {}
}

open class UILabel: UIView {
  public var text: String?
}

open class UIControl: UIView {
  public enum State { case normal }

  public convenience init(frame: CGRect, primaryAction: UIAction?) { self.init() }
}

open class UIButton: UIControl {
  public enum ButtonType { case system }

  public convenience init(type: ButtonType, primaryAction: UIAction?) { self.init() }
  public func setTitle(_ title: String?, for state: State) {}
}

open class UIRefreshControl: UIControl {
  public func endRefreshing() {}
}

open class UITableViewCell: UIView {
  public var textLabel: UILabel? { nil }
}

open class UITableView: UIView {
  public enum Style { case plain }
  public enum RowAnimation { case automatic, none }

  public var contentOffset = CGPoint.zero
  public var adjustedContentInset: UIEdgeInsets { UIEdgeInsets() }
  public var tableFooterView: UIView?
  public var indexPathsForVisibleRows: [IndexPath]? { nil }

  public func register(_ cellClass: AnyClass?, forCellReuseIdentifier identifier: String) {}
  public func dequeueReusableCell(withIdentifier identifier: String, for path: IndexPath) -> UITableViewCell {
    UITableViewCell()
  }
  public func rectForRow(at path: IndexPath) -> CGRect { .zero }
  public func reloadData() {}
  public func performBatchUpdates(_ updates: (() -> Void)?, completion: ((Bool) -> Void)? = nil) {}
  public func deleteRows(at paths: [IndexPath], with animation: RowAnimation) {}
  public func insertRows(at paths: [IndexPath], with animation: RowAnimation) {}
  public func reloadRows(at paths: [IndexPath], with animation: RowAnimation) {}
  public func moveRow(at path: IndexPath, to newPath: IndexPath) {}

  public enum ScrollPosition { case top }
  public func scrollToRow(at path: IndexPath, at position: ScrollPosition, animated: Bool) {}
}

@MainActor public final class UINavigationItem {
  public var prompt: String?
}

@MainActor open class UITableViewController: NSObject {
  public let tableView = UITableView()
  public let navigationItem = UINavigationItem()
  public var refreshControl: UIRefreshControl?

  public init(style: UITableView.Style) {}
  public required init?(coder: NSCoder) { nil }

  open func viewDidLoad() {}
  open func viewWillAppear(_ animated: Bool) {}
  open func tableView(_ tableView: UITableView, numberOfRowsInSection section: Int) -> Int { 0 }
  open func tableView(_ tableView: UITableView, cellForRowAt indexPath: IndexPath) -> UITableViewCell {
    UITableViewCell()
  }
  open func tableView(
    _ tableView: UITableView, willDisplay cell: UITableViewCell, forRowAt indexPath: IndexPath
  ) {}
  open func tableView(
    _ tableView: UITableView, didEndDisplaying cell: UITableViewCell, forRowAt indexPath: IndexPath
  ) {}
}
