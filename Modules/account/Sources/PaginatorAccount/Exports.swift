@_exported import PaginatorFileStore
@_exported import PaginatorList
