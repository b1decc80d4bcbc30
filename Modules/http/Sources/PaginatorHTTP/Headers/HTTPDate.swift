import Foundation

/// Reads the three date formats of RFC 9110. A formatter would depend on the locale, and need one for each.
enum HTTPDate {
  private static let months = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
  ]

  /// `now` decides the century of a two-digit year.
  static func parse(_ text: String, now: Date) -> Date? {
    // Past the weekday: "06 Nov 1994 08:49:37 GMT", "06-Nov-94 08:49:37 GMT" or "Nov  6 08:49:37 1994".
    var fields = text.lowercased().split { " ,-:".contains($0) }.dropFirst().map(String.init)
    if fields.count == 7, ["gmt", "utc"].contains(fields[6]) {
      fields.removeLast()
    } else if fields.count == 6, months.contains(fields[0]) {
      fields = [1, 0, 5, 2, 3, 4].map { fields[$0] }
    } else {
      return nil
    }
    let numbers = fields.compactMap { UInt16($0).map(Int.init) }
    guard let month = months.firstIndex(of: fields[1]), numbers.count == 5, (1...31).contains(numbers[0]),
      numbers[2] < 24, numbers[3] < 60, numbers[4] <= 60
    else { return nil }
    let date = { (year: Int) in
      Date(
        timeIntervalSince1970: days(year: year, month: month, day: numbers[0]) * 86_400
          + Double(numbers[2] * 3600 + numbers[3] * 60 + numbers[4]))
    }
    guard fields[2].count == 2 else { return date(numbers[1]) }
    let fiftyYears = 50 * 365.25 * 86_400
    return date((date(2000 + numbers[1]) > now + fiftyYears ? 1900 : 2000) + numbers[1])
  }

  /// Days since 1970, with `month` from 0.
  private static func days(year: Int, month: Int, day: Int) -> Double {
    let daysBeforeMonth = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334]
    let leapDays = { (year: Int) in year / 4 - year / 100 + year / 400 }
    return Double(
      (year - 1970) * 365 + leapDays(month < 2 ? year - 1 : year) - leapDays(1969) + daysBeforeMonth[month]
        + day - 1)
  }
}

extension HTTPPageResponse {
  /// The time on the server's clock, against which its other dates are measured.
  func date(orElse now: Date) -> Date { header("date").flatMap { HTTPDate.parse($0, now: now) } ?? now }
}
