from django.urls import path

from cases.variants import views

app_name = "variants"
urlpatterns = [
    path("", views.variant_sets, name="list"),
    path("of/<int:pk>/", views.new, name="new"),
    path("cases/<int:pk>/values/", views.values, name="values"),
    path("<int:pk>/", views.detail, name="detail"),
]
