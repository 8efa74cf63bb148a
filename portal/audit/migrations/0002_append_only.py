"""Make the database itself refuse to change the audit trail, so that raw SQL cannot either.

SQLite drops a table's triggers when a later migration rebuilds the table. A test would then fail.
"""

from collections.abc import Callable
from typing import Any

from django.db import migrations, models

MESSAGE = "The audit trail is append-only."
CREATE = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_{verb} BEFORE {verb} ON audit_auditevent BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{MESSAGE}'; END $$",
        "CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_auditevent "
        "EXECUTE FUNCTION audit_refuse()",
    ],
}
DROP = {
    "sqlite": [f"DROP TRIGGER IF EXISTS audit_no_{verb}" for verb in ("update", "delete")],
    "postgresql": ["DROP FUNCTION IF EXISTS audit_refuse CASCADE"],
}


def running(statements: dict[str, list[str]]) -> Callable[..., None]:
    def run(apps: Any, schema_editor: Any) -> None:
        for statement in statements[schema_editor.connection.vendor]:
            schema_editor.execute(statement, params=None)

    return run


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]

    operations = [
        migrations.AddIndex("auditevent", models.Index(fields=["filed_by", "action"], name="audit_deeds")),
        migrations.RunPython(running(CREATE), running(DROP)),
    ]
