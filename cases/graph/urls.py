from django.urls import path, re_path

from cases.graph import chain_views, views

app_name = "graph"
urlpatterns = [
    path("", views.explore, name="explore"),
    path("entities/<int:pk>/", views.entity, name="entity"),
    path("entities/<int:pk>/merge/", views.merge, name="merge"),
    path("entities/<int:pk>/split/", views.split, name="split"),
    path("facts/<int:pk>/", views.fact, name="fact"),
    path("path/", chain_views.path, name="path"),
    path("chains/", chain_views.chains, name="chains"),
    re_path(r"^export\.(?P<suffix>zip|graphml)$", views.export, name="export"),
]
