"""Strawberry, with the Relay connections `rows` and `empty`. It rejects a size over its cap."""

import strawberry
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import path
from rows import MAX_PAGE_SIZE, ROWS
from strawberry import relay
from strawberry.django.views import GraphQLView


@strawberry.type
class Row(relay.Node):
    number: relay.NodeID[int]
    name: str


@strawberry.type
class Query:
    @relay.connection(relay.ListConnection[Row], max_results=MAX_PAGE_SIZE)
    def rows(self) -> list[Row]:
        return [Row(number=number, name=name) for number, name in ROWS]

    @relay.connection(relay.ListConnection[Row], max_results=MAX_PAGE_SIZE)
    def empty(self) -> list[Row]:
        return []


settings.configure(ALLOWED_HOSTS=["127.0.0.1"], ROOT_URLCONF=__name__, SECRET_KEY="unused")
urlpatterns = [path("", GraphQLView.as_view(schema=strawberry.Schema(Query), graphql_ide=None))]
app = get_asgi_application()
