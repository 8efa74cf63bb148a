from django.urls import path

from cases.exchange import views

app_name = "exchange"
urlpatterns = [
    path("", views.index, name="index"),
    path("imports/<int:pk>/", views.imported, name="import"),
    path("export/", views.export, name="export"),
]
