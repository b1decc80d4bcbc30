"""The collection that the frameworks serve."""

# Names sort as their IDs do. They serve as cursors, so they hold what a careless client would garble.
ROWS = [(number, f"{number:02} a+b=c/d%41&é") for number in range(1, 24)]
MAX_PAGE_SIZE = 7
