"""Turns Snowflake statements into DuckDB's, and says what each one does. One JSON object per line, in and out."""

import functools
import json
import logging
import re
import sys

import sqlglot
from sqlglot import exp

DATABASE, SCHEMA = sys.argv[1:3]
Type = exp.DataType.Type

WHOLE_NUMBERS = {Type.TINYINT, Type.SMALLINT, Type.INT, Type.BIGINT}
# Snowflake's name, its default argument, and DuckDB's type. DuckDB's own choices would lose digits.
TYPES = {
    **dict.fromkeys([Type.FLOAT, Type.DOUBLE], ("FLOAT", None, "DOUBLE")),
    **dict.fromkeys([Type.VARCHAR, Type.TEXT, Type.CHAR], ("VARCHAR", 16777216, "VARCHAR")),
    **dict.fromkeys([Type.BINARY, Type.VARBINARY], ("BINARY", 8388608, "BLOB")),
    **dict.fromkeys([Type.TIMESTAMP, Type.TIMESTAMPNTZ, Type.DATETIME], ("TIMESTAMP_NTZ", 9, "TIMESTAMP_NS")),
    Type.TIMESTAMPLTZ: ("TIMESTAMP_LTZ", 9, "TIMESTAMPTZ_NS"),
    Type.TIMESTAMPTZ: ("TIMESTAMP_TZ", 9, "TIMESTAMPTZ_NS"),
    Type.TIME: ("TIME", 9, "TIME_NS"),
    Type.DATE: ("DATE", None, "DATE"),
    Type.GEOGRAPHY: ("GEOGRAPHY", None, "STRUCT(wkt VARCHAR)"),
    Type.UUID: ("UUID", None, "UUID"),
    # DuckDB has no such type. InformationSchema knows this decimal as DECFLOAT.
    Type.DECFLOAT: ("DECFLOAT", None, "DECIMAL(38,17)"),
    Type.BOOLEAN: ("BOOLEAN", None, "BOOLEAN"),
    Type.VARIANT: ("VARIANT", None, "JSON"),
    Type.ARRAY: ("ARRAY", None, "JSON"),
    Type.OBJECT: ("OBJECT", None, "JSON"),
}
# The macros are in stand-in.sql.
FORMATS = {
    "YYYY-MM-DD": "date_text",
    "HH24:MI:SS.FF9": "time_text",
    "YYYY-MM-DD HH24:MI:SS.FF9": "wall_clock_text",
    "YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM": "instant_text",
    "HEX": "hex",
    "TME": "scientific_text",
}
NANOSECONDS = {"NANOSECOND": 1, "MICROSECOND": 10**3, "MILLISECOND": 10**6, "SECOND": 10**9, "MINUTE": 60 * 10**9,
               "HOUR": 3600 * 10**9}
COLLATIONS = {"": "binary", "en-ci": "nocase"}
COLLATED = {("expression", exp.Collate), ("this", exp.CollateColumnConstraint), ("collate", exp.AlterColumn)}
# Those of Snowflake's reserved words that sqlglot may take for a name.
RESERVED = set("""CHECK COLUMN CONNECT CURRENT FOLLOWING GRANT INCREMENT MINUS OF REGEXP REVOKE ROW ROWS SAMPLE SOME START
    TRIGGER UNIQUE WHENEVER WINDOW""".split())
# DuckDB's JSON cannot hold the undefined that a NULL becomes in an array, so this text stands for it.
UNDEFINED = "<undefined>"
RANKING = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.Lag, exp.Lead, exp.FirstValue)
# Snowflake's token moves with each change of an object's rows. So does a sum over them.
CHANGE_TOKEN = re.compile(r"SYSTEM\$LAST_CHANGE_COMMIT_TIME\('((?:[^']|'')*)'\)")


class Refusal(Exception):
    pass


def column_type(node):
    arguments = [argument.name for argument in node.expressions]
    if node.this in WHOLE_NUMBERS or node.this == Type.DECIMAL:
        digits = "(%s,%s)" % tuple((arguments + ["0"])[:2] if arguments else (38, 0))
        if digits.endswith(",38)"):
            raise Refusal("a number's scale is 37 at most")
        return {"snowflake": "NUMBER" + digits, "duckDb": "DECIMAL" + digits}
    if node.this == Type.VECTOR or node.this == Type.ARRAY and arguments:
        return {"snowflake": node.this.name, "duckDb": "FLOAT[]"}
    if node.this not in TYPES:
        raise Refusal("it has no counterpart for the type " + node.sql("snowflake"))
    name, default, duck = TYPES[node.this]
    return {"snowflake": name if default is None else f"{name}({(arguments or [default])[0]})", "duckDb": duck}


def call(name, *arguments):
    return exp.Anonymous(this=name, expressions=list(arguments))


def counterpart(node):
    if isinstance(node, exp.DataType):
        return exp.DataType(this=Type.USERDEFINED, kind=column_type(node)["duckDb"])
    if isinstance(node, exp.GeneratedAsIdentityColumnConstraint):
        return exp.DefaultColumnConstraint(this=call("nextval", exp.Literal.string("STAND_IN.identities")))
    if isinstance(node, exp.Literal) and (node.arg_key, type(node.parent)) in COLLATED:
        return exp.to_identifier(COLLATIONS[node.name], quoted=True)
    if isinstance(node, exp.Null) and isinstance(node.parent, exp.Array):
        return exp.Literal.string(UNDEFINED)
    if isinstance(node, exp.JSONFormat):
        return call("replace", node.copy(), exp.Literal.string(f'"{UNDEFINED}"'), exp.Literal.string("undefined"))
    if isinstance(node, exp.CurrentTimestamp):
        return call("present")
    if isinstance(node, exp.CurrentSchema):
        return exp.Literal.string(SCHEMA)
    if isinstance(node, exp.CurrentDatabase):
        return exp.Literal.string(DATABASE)
    if isinstance(node, exp.DateAdd) and node.unit.name.upper() in NANOSECONDS:
        return call("add_time", node.this, node.expression, exp.Literal.number(NANOSECONDS[node.unit.name.upper()]))
    if isinstance(node, exp.ConvertTimezone) and not node.args.get("source_tz"):
        return call("wall_clock", node.args["target_tz"], node.args["timestamp"])
    if isinstance(node, exp.ConcatWs):
        # Unlike DuckDB's, it is NULL if any argument is.
        separator, *texts = node.expressions
        parts = [part for text in texts for part in (separator.copy(), text)][1:]
        return exp.paren(functools.reduce(lambda left, right: exp.DPipe(this=left, expression=right),
                                          [exp.Paren(this=part) for part in parts]), copy=False)
    if isinstance(node, exp.ToChar):
        layout = node.args.get("format")
        if layout and layout.name not in FORMATS:
            raise Refusal("it has no counterpart for the format " + layout.name)
        return call(FORMATS[layout.name] if layout else "default_text", node.this)
    if isinstance(node, exp.ToNumber) and set(node.args["format"].name if node.args.get("format") else "") == {"x"}:
        return call("from_hex_digits", node.this)
    if isinstance(node, exp.Cast) and node.to.args.get("kind") == "VARCHAR":
        return call("default_text", node.this)
    if isinstance(node, exp.Cast) and node.to.args.get("kind") == "BLOB" and node.this.is_string:
        return call("unhex", node.this)
    return node


def name_of(table):
    return [table.catalog, table.db, table.name]


def qualify(tree):
    """Folds names as Snowflake does, and completes them. Those in a view belong to the view's schema."""
    for identifier in tree.find_all(exp.Identifier):
        if not identifier.quoted:
            identifier.set("this", identifier.name.upper())
    local = {cte.alias for cte in tree.find_all(exp.CTE)}
    in_view = isinstance(tree, exp.Create) and tree.kind == "VIEW"
    schema = in_view and tree.find(exp.Table).db or SCHEMA
    tables = [table for table in tree.find_all(exp.Table) if table.name and (table.db or table.name not in local)]
    for table in tables:
        table.set("db", exp.to_identifier(table.db or schema))
        table.set("catalog", exp.to_identifier(table.catalog or DATABASE))
    return tables


def definition(tree):
    """What DDL says about its object that DuckDB will not remember."""
    declared = {alias.alias: column_type(alias.this.to) if isinstance(alias.this, exp.Cast) else None
                for alias in reversed(list(tree.find_all(exp.Alias)))}
    for column in tree.find_all(exp.ColumnDef, exp.AlterColumn):
        kind = column.args.get("kind") or column.args.get("dtype")
        if kind:
            declared[column.name] = column_type(kind)
            collation = column.args.get("collate") or column.find(exp.CollateColumnConstraint)
            if collation:
                declared[column.name]["snowflake"] += " COLLATE " + collation.name
    comment = tree.find(exp.SchemaCommentProperty)
    facts = {
        "verb": tree.key.upper(),
        "objectKind": str(tree.args.get("kind") or "TABLE").upper(),
        "ifAbsent": isinstance(tree, exp.Create) and bool(tree.args.get("exists")),
        "temporary": bool(tree.find(exp.TemporaryProperty)),
        "comment": comment.name if comment else tree.expression.name if isinstance(tree, exp.Comment) else None,
        "declared": declared,
    }
    if tree.args.get("replace") and tree.args.get("exists"):
        raise Refusal("OR REPLACE excludes IF NOT EXISTS")
    for ignored in list(tree.find_all(exp.SchemaCommentProperty, exp.CopyGrantsProperty, exp.TransientProperty,
                                      exp.PrimaryKey, exp.PrimaryKeyColumnConstraint, exp.UniqueColumnConstraint)):
        # Snowflake enforces no keys.
        (ignored.parent if isinstance(ignored.parent, (exp.ColumnConstraint, exp.Constraint)) else ignored).pop()
    return facts


def duplicates(merge):
    """A query that finds a row if several source rows would change one row of the target."""
    acting = [when.args.get("condition") or exp.true() for when in merge.args["whens"].expressions
              if when.args.get("matched")]
    if not acting:
        return None
    address = exp.column("rowid", table=exp.to_identifier(merge.this.alias_or_name, quoted=True))
    query = exp.select("1").from_(merge.this.copy()).join(merge.args["using"].copy(), on=merge.args["on"].copy())
    return duck_db(query.where(exp.or_(*acting)).group_by(address).having("COUNT(*) > 1"))


def is_correlated(query):
    """Whether a subquery names a table of the query around it. Only a qualified column shows that."""
    own = {source.alias_or_name for source in query.find_all(exp.Table, exp.Subquery)}
    return any(column.table and column.table not in own for column in query.find_all(exp.Column))


def require_supported_subqueries(tree):
    """The limits on the pages "Working with Subqueries" and "Subquery operators". DuckDB has none of them."""
    for test in tree.find_all(exp.In, exp.Exists, exp.Subquery):
        query = test.args.get("query") if isinstance(test, exp.In) else test.this
        scalar = isinstance(test, exp.Subquery)
        if not query or scalar and isinstance(test.parent, (exp.From, exp.Join, exp.In, exp.Query, exp.DDL, exp.DML,
                                                            exp.Table, type(None))) and test.arg_key != "expressions":
            continue
        if isinstance(test, exp.Exists) and not isinstance(test.find_ancestor(exp.Where, exp.Query, exp.DML), exp.Where):
            raise Refusal("EXISTS belongs in WHERE: " + test.sql()[:200])
        if not isinstance(test, exp.In) and not is_correlated(query):
            continue
        place = test.find_ancestor(exp.Where, exp.Query, exp.DML, *([] if scalar else [exp.Or, exp.Case]))
        if not isinstance(place, exp.Where):
            raise Refusal("IN and correlated subqueries belong in WHERE, outside OR and CASE: " + test.sql()[:200])
        if query.unnest().args.get("limit"):
            raise Refusal("only an uncorrelated scalar subquery may have a LIMIT")
        if scalar and (query.args.get("group") or not query.expressions[0].find(exp.AggFunc)):
            raise Refusal("a correlated scalar subquery must be an aggregate without GROUP BY")


def require_plain_values(tree):
    """The limits of VALUES on the page INSERT."""
    if isinstance(tree, exp.Insert) and isinstance(tree.expression, exp.Values):
        if tree.expression.find(exp.Select, exp.Window, exp.AggFunc, exp.ParseJSON):
            raise Refusal("VALUES takes no subquery, window, aggregate or semi-structured value")


def require_ordered_windows(tree):
    for window in tree.find_all(exp.Window):
        if isinstance(window.this, RANKING) and not window.args.get("order"):
            raise Refusal("a ranking function needs ORDER BY: " + window.sql()[:200])


def require_free_names(tree):
    for identifier in tree.find_all(exp.Identifier):
        if not identifier.quoted and identifier.name.upper() in RESERVED:
            raise Refusal(identifier.name + " is a reserved word")


def duck_db(tree):
    return tree.sql("duckdb", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE, copy=False)


def translate(sql, temporary):
    # sqlglot reads a qualified name after COMMENT ON TABLE only.
    sql, about_view = re.subn(r"^COMMENT ON VIEW ", "COMMENT ON TABLE ", sql)
    sql = CHANGE_TOKEN.sub(lambda found: "(SELECT COALESCE(SUM(HASH(whole)), 0) FROM %s AS whole)"
                           % sqlglot.parse_one("'%s'" % found[1], read="snowflake").name, sql)
    trees = [tree for tree in sqlglot.parse(sql, read="snowflake") if tree and not isinstance(tree, exp.Semicolon)]
    if len(trees) != 1:
        raise Refusal(f"Snowflake takes one statement per call, and this has {len(trees)}")
    tree = trees[0]
    if about_view:
        tree.set("kind", "VIEW")
    if isinstance(tree, (exp.Command, exp.Show)):
        raise Refusal("sqlglot cannot translate it, so the test must give an answer for it")
    if isinstance(tree, exp.Alter) and tree.kind == "SESSION":
        setting = tree.find(exp.EQ)
        if not setting or setting.this.name.upper() != "TIMEZONE":
            raise Refusal("TIMEZONE is the only session parameter that it has")
        return {"sql": "SET TimeZone = " + setting.expression.sql()}
    if tree.args.get("kind") == "SCHEMA":
        schema = tree.find(exp.Table)
        name = schema.args.get("this") or schema.args["db"]
        schema.replace(exp.table_(exp.to_identifier(name.name if name.quoted else name.name.upper()), db=DATABASE))
        tables = []
    else:
        tables = qualify(tree)
    require_supported_subqueries(tree)
    require_plain_values(tree)
    require_ordered_windows(tree)
    require_free_names(tree)
    result = {"tables": [name_of(table) for table in tables]}
    if tables and not isinstance(tree, exp.Query):
        subject = tree.this.find(exp.Table) if tree.this else tables[0]
        result["target"] = name_of(subject)
        if isinstance(tree, (exp.Create, exp.Alter, exp.Drop, exp.Comment)):
            result["definition"] = definition(tree)
            if result["definition"]["temporary"]:
                temporary = temporary + [result["target"]]
    for table in tables:
        if name_of(table) in temporary:
            table.set("catalog", None)
            table.set("db", exp.to_identifier("TEMP"))
        elif table.db == "INFORMATION_SCHEMA":
            table.set("db", exp.to_identifier("STAND_IN"))
    # DuckDB ignores the case of names. A mark before each small letter makes it tell them apart.
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", re.sub(r"[a-z^]", r"^\g<0>", identifier.name))
        identifier.set("quoted", True)
    for node in reversed(list(tree.bfs())):
        if not isinstance(node.parent, exp.DataType):
            replacement = counterpart(node)
            if replacement is not node:
                node.replace(replacement)
    if isinstance(tree, exp.Merge):
        result["duplicates"] = duplicates(tree)
    result["sql"] = duck_db(tree)
    return result


logging.disable(logging.WARNING)
for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = translate(request["sql"], request["temporary"])
    except sqlglot.errors.ParseError as error:
        reply = {"syntaxError": re.sub(r"\x1b\[\d+m", "", str(error))}
    except Exception as error:
        reply = {"refusal": str(error) if isinstance(error, Refusal) else repr(error)}
    print(json.dumps(reply), flush=True)
