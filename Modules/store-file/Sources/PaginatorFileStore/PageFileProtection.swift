/// When a device lets pages be read: one of Apple's data protection classes.
///
/// It has no effect on macOS, in a simulator or on Linux.
public struct PageFileProtection: Hashable, Sendable {
  /// The kernel's number for the class.
  let number: Int32

  /// Pages can be read and written only while the device is unlocked.
  public static let complete = Self(number: 1)
  /// Pages can be written while the device is locked, but read only while it is unlocked.
  public static let completeUnlessOpen = Self(number: 2)
  /// Pages can be read and written once the device has been unlocked since it started.
  public static let completeUntilFirstUserAuthentication = Self(number: 3)
  /// Pages can be read and written at any time.
  public static let unprotected = Self(number: 4)
}
