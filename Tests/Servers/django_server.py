"""Django REST Framework and its JSON:API extension. Each path starts with /rows/ or /empty/."""

import django
from django.conf import settings
from rows import ROWS

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "file:rows?mode=memory&cache=shared"}
    },
    MIDDLEWARE=["django.middleware.http.ConditionalGetMiddleware"],
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "PAGE_SIZE": 5,
        "UNAUTHENTICATED_USER": None,
    },
    ROOT_URLCONF="django_views",
    SECRET_KEY="unused",
)
django.setup()


def make_app():
    from django.core.asgi import get_asgi_application
    from django.db import connection
    from django_views import Row

    # The database lasts as long as this thread's connection.
    with connection.schema_editor() as editor:
        editor.create_model(Row)
    Row.objects.bulk_create(Row(*row) for row in ROWS)
    return get_asgi_application()


app = make_app()
