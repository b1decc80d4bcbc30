import Foundation

/// Decodes the contents of the file `name`, or says in plain words what is wrong with them.
func decodeJSON<Value: Decodable>(_ type: Value.Type, from data: Data, name: String) throws -> Value {
  func place(_ path: [any CodingKey]) -> String {
    path.isEmpty ? "its top level" : path.map(\.stringValue).joined(separator: ".").quoted
  }
  let fault: String
  do {
    return try JSONDecoder().decode(type, from: data)
  } catch DecodingError.keyNotFound(let key, let context) {
    fault = "lacks \(key.stringValue.quoted) in \(place(context.codingPath)). Add it."
  } catch DecodingError.typeMismatch(let wanted, let context), DecodingError.valueNotFound(
    let wanted, let context)
  {
    let kind =
      wanted == String.self ? "text in quotes" : "\(wanted)".hasPrefix("Array") ? "a list" : "an object"
    fault = "needs \(kind) at \(place(context.codingPath))."
  } catch DecodingError.dataCorrupted(let context) {
    fault = "is not valid JSON. \(syntaxError(in: data) ?? context.debugDescription)"
  }
  throw Failure("\(name) \(fault)")
}

/// On Linux, the decoder does not say where the fault is.
private func syntaxError(in data: Data) -> String? {
  guard case .failure(let error) = Result(catching: { try JSONSerialization.jsonObject(with: data) }),
    let text = (error as NSError).userInfo[NSDebugDescriptionErrorKey] as? String
  else { return nil }
  guard let offset = text.groups(of: #"character (\d+)"#).first.flatMap({ Int($0[1]) }) else { return text }
  return "Line \(data.prefix(offset).count { $0 == UInt8(ascii: "\n") } + 1): \(text)"
}
