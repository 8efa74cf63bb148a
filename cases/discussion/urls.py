from django.urls import path

from cases.discussion import views

app_name = "discussion"
urlpatterns = [
    path("incidents/<int:pk>/", views.incident, name="incident"),
    path("items/<int:pk>/", views.item, name="item"),
    path("comments/<int:pk>/", views.comment, name="comment"),
    path("comments/<int:pk>/answer/", views.answer, name="answer"),
]
