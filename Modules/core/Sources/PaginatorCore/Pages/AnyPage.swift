/// A `PaginatorPage` without its item type. Generic code is not specialized for an app's types, and would look up
/// type metadata at every step, so the cache and the engine's books hold pages in this form.
typealias AnyPage = any AnyObject & Sendable

/// Gives an edited page, or the same page if the edit leaves it alone.
typealias AnyPageEdit = @Sendable (AnyPage) -> AnyPage

extension PaginatorPage {
  /// A paginator erases only its own pages, so the type is certain.
  @inline(__always)
  static func restoring(_ page: AnyPage) -> PaginatorPage { unsafeDowncast(page, to: PaginatorPage.self) }

  static func erasing(_ edit: @escaping PageEdit<Item>) -> AnyPageEdit { { restoring($0).applying([edit]) } }
}
