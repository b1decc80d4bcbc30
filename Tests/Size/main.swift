// The smallest program that shows a list. `scripts/benchmark size` builds it with the library, and without.

import Foundation

#if canImport(PaginatorList)
  import PaginatorList
#endif
#if WITH_ACCOUNT
  import PaginatorAccount
#endif

struct Post: Codable, Identifiable {
  let id: Int
}

@Sendable func readPosts() throws -> [Post] {
  try JSONDecoder().decode([Post].self, from: Data(contentsOf: URL(fileURLWithPath: "posts.json")))
}

#if canImport(PaginatorList)
  let source = CursorDataSource<Post> { _, _ in CursorSlice(try readPosts(), next: nil) }
  #if WITH_ACCOUNT
    let account = try PagedAccount(id: "me")
    let list = account.list("home", source)
  #else
    let list = PagedList(source)
  #endif
  await list.start()
  print(list.snapshot.items.count)
#else
  print(try readPosts().count)
#endif
