@_exported import PaginatorAsync
