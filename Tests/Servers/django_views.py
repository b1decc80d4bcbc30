"""The views of django_server.py, which can be imported only once Django is set up."""

from django.db import models
from django.urls import path
from django.views.decorators.cache import cache_control
from rest_framework import generics, pagination, serializers, throttling
from rest_framework.response import Response
from rest_framework_json_api import serializers as json_api_serializers
from rest_framework_json_api.pagination import JsonApiPageNumberPagination
from rest_framework_json_api.renderers import JSONRenderer as JsonApiRenderer
from rows import MAX_PAGE_SIZE


class Row(models.Model):
    name = models.TextField()

    class Meta:
        app_label = "rows"
        ordering = ("id",)


class RowSerializer(serializers.ModelSerializer):
    class Meta:
        model = Row
        fields = ("id", "name")


class ResourceSerializer(json_api_serializers.ModelSerializer):
    class Meta:
        model = Row
        fields = ("name",)


class Pages(pagination.PageNumberPagination):
    page_size_query_param = "page_size"
    max_page_size = MAX_PAGE_SIZE


class Offsets(pagination.LimitOffsetPagination):
    max_limit = MAX_PAGE_SIZE


class Cursors(pagination.CursorPagination):
    ordering = "name"
    page_size_query_param = "page_size"
    max_page_size = MAX_PAGE_SIZE


class ResourcePages(JsonApiPageNumberPagination):
    max_page_size = MAX_PAGE_SIZE


class PerClient(throttling.SimpleRateThrottle):
    rate = "2/second"

    def get_cache_key(self, request, view):
        return request.headers["X-Client"]


class Rows(generics.ListAPIView):
    serializer_class = RowSerializer

    def get_queryset(self):
        return Row.objects.all() if self.kwargs["collection"] == "rows" else Row.objects.none()


class Keyset(Rows):
    """The cursor is a row's name, in the query or in a POST body. One that was garbled names no row."""

    def get(self, request, collection):
        return self.page(request.query_params)

    def post(self, request, collection):
        return self.page(request.data)

    def page(self, parameters):
        rows = self.get_queryset()
        if "cursor" in parameters:
            rows = rows.filter(id__gt=generics.get_object_or_404(rows, name=parameters["cursor"]).id)
        page = list(rows[: min(int(parameters["limit"]), MAX_PAGE_SIZE)])
        more = rows.count() > len(page)
        results = RowSerializer(page, many=True).data
        return Response({"results": results, "next": page[-1].name if more else None, "has_more": more})


views = {
    "page": Rows.as_view(pagination_class=Pages),
    "offset": Rows.as_view(pagination_class=Offsets),
    "cursor": Rows.as_view(pagination_class=Cursors),
    "keyset": Keyset.as_view(),
    "throttled": Rows.as_view(pagination_class=Pages, throttle_classes=[PerClient]),
    "revalidated": cache_control(no_cache=True)(Rows.as_view(pagination_class=Cursors)),
    "json-api": Rows.as_view(
        pagination_class=ResourcePages,
        renderer_classes=[JsonApiRenderer],
        serializer_class=ResourceSerializer,
    ),
}
urlpatterns = [path(f"<collection>/{name}", view) for name, view in views.items()]
