import PaginatorAsync

/// Pages with no gap between them.
struct Segment {
  let id: Int
  /// It means nothing in the first segment.
  var gapBefore = InnerGap()
  /// Its rows were kept through a refresh in place, and are to be checked when the reader reaches them.
  var isOutdated = false
  /// It stood in the wrong place, and fills have read to these ends of the feed without meeting it.
  var missedEnds = Sides(false)
  /// In the feed's order. It is empty only while pages are being put in or taken out.
  var pages: [Int] = []
}
