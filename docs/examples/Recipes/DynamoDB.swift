// DynamoDB
//
// Throttling comes as a 400. Requests must also be signed, which is the job of a transport.

import Foundation
import PaginatorHTTP

// https://dynamodb.{region}.amazonaws.com/
func dynamoDB(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = ["TableName": "Rows"]
  config.judge = { reply in
    guard reply.status == 400, let type = reply.text(at: ["__type"]) else { return nil }
    let limits = ["ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded"]
    return limits.contains(where: type.hasSuffix) ? .transient() : nil
  }
  let style = HTTPPageStyle.cursor(
    items: ["Items"], next: ["LastEvaluatedKey"], parameter: "ExclusiveStartKey")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "Limit", config: config) {
    ["Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": "DynamoDB_20120810.Scan"]
  }
}
