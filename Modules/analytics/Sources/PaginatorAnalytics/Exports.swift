@_exported import PaginatorCore
