/// `--row` names a row past the end of the table.
struct NoSuchRow: Error, CustomStringConvertible {
  let row: Int
  let total: Int

  var description: String {
    "there is no row \(row): " + (total == 0 ? "the table is empty" : "the table ends at row \(total)")
  }

  static func check(_ row: Int, total: Int) throws {
    if row > total { throw Self(row: row, total: total) }
  }
}
