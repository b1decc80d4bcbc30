/// How a source's keys follow from the indexes of its rows, so that any row can be loaded directly.
public struct PageNumbering: Hashable, Sendable {
  /// Nil for offsets.
  let firstPage: Int?

  /// A key is the index of its page's first row, from "0".
  public static var offsets: Self { Self(firstPage: nil) }

  /// A key is a page's number. All pages but the last have the same number of rows.
  public static func pageNumbers(from firstPage: Int) -> Self { Self(firstPage: firstPage) }
}
