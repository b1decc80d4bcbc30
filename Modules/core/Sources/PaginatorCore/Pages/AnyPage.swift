/// A `PaginatorPage` without its item type. Generic code is not specialized for an app's types, and would look up
/// type metadata at every step, so the cache and the engine's state hold pages in this form.
typealias AnyPage = any AnyObject & Sendable

extension PaginatorPage {
  /// A paginator erases only its own pages, so the type is certain.
  @inline(__always)
  static func restoring(_ page: AnyPage) -> PaginatorPage { unsafeDowncast(page, to: PaginatorPage.self) }
}
