from django.urls import path

from cases.sources import views

app_name = "documents"
urlpatterns = [
    path("<int:pk>/", views.text, name="text"),
    path("<int:pk>/original/", views.original, name="original"),
    path("<int:pk>/picture/", views.picture, name="picture"),
]
