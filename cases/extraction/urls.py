from django.urls import path

from cases.extraction import views

app_name = "extraction"
urlpatterns = [
    path("<int:pk>/extraction/", views.parts, name="incident"),
    path("<int:pk>/extraction/repeat/", views.repeat, name="repeat"),
]
