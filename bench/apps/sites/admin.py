"""Django's admin for its own users and groups, with its database in the working folder. Takes a port.

`first.db` keeps the database as it began.
"""

import shutil
import sys

import django
from django.conf import settings
from django.contrib import admin
from django.core.management import call_command
from django.urls import path

CONTRIB = "django.contrib."
PROCESSORS = [CONTRIB + "auth.context_processors.auth", CONTRIB + "messages.context_processors.messages"]
settings.configure(
    DEBUG=True,
    SECRET_KEY="only for a loopback benchmark",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "admin.db"}},
    INSTALLED_APPS=[
        CONTRIB + name for name in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    ],
    MIDDLEWARE=[
        CONTRIB + "sessions.middleware.SessionMiddleware",
        CONTRIB + "auth.middleware.AuthenticationMiddleware",
        CONTRIB + "messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": ["django.template.context_processors.request", *PROCESSORS]},
        }
    ],
)
django.setup()
urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", verbosity=0)
users = django.contrib.auth.get_user_model().objects
users.create_superuser("root", password="bench-Pass-41")
users.bulk_create(
    users.model(username=f"user{n}", email=f"u{n * 7919 % 1000}@example.com", password="!", is_active=n % 50 != 7)
    for n in range(150)
)
shutil.copy("admin.db", "first.db")
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False, use_static_handler=True)
