from django.urls import path

from cases.review import desks, views

app_name = "review"
urlpatterns = [
    path("", views.queue, name="queue"),
    path("assign/", views.assign, name="assign"),
    path("desk/", desks.queue_desk, name="desk"),
    path("second/", desks.second_reviews, name="second"),
    path("disputes/", desks.disputes, name="disputes"),
    path("documents/<int:pk>/", desks.document, name="document"),
    path("documents/<int:pk>/passages/", desks.passages, name="passages"),
    path("documents/<int:pk>/sections/", views.sections, name="sections"),
    path("documents/<int:pk>/draw/", views.draw_sample, name="draw"),
    path("batches/<int:pk>/", desks.batch, name="batch"),
    path("batches/<int:pk>/state/", views.batch_state, name="batch_state"),
    path("batches/<int:pk>/accept/", views.batch_act, {"action": "accept"}, name="batch_accept"),
    path("batches/<int:pk>/withdraw/", views.batch_act, {"action": "withdraw"}, name="batch_withdraw"),
    path("items/<int:pk>/", desks.item, name="item"),
    path("cards/<slug:key>/", desks.card, name="card"),
    path("cases/<int:pk>/plan/", views.site_plan, name="site_plan"),
]
