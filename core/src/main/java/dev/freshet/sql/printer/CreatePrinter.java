package dev.freshet.sql.printer;

import dev.freshet.error.Position;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.Statement.OnExists;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints CREATE statements in the layout of ClickHouse's SHOW CREATE. */
final class CreatePrinter {
    private final SqlWriter out;
    private final ExpressionPrinter expressions;
    private final QueryPrinter queries;

    CreatePrinter(SqlWriter out) {
        this.out = out;
        this.expressions = new ExpressionPrinter(out);
        this.queries = new QueryPrinter(out);
    }

    void database(Statement.CreateDatabase database) {
        out.add("CREATE DATABASE ")
                .addIf(database.ifNotExists(), "IF NOT EXISTS ")
                .name(database.name());
    }

    void mirror(Statement.CreateMirror mirror) {
        out.add("CREATE DATABASE ").name(mirror.name()).add(" ENGINE = ");
        new ExpressionPrinter(out).function(mirror.engine());
        out.addIf(!mirror.settings().isEmpty(), " SETTINGS ")
                .join(
                        List.copyOf(mirror.settings().entrySet()),
                        ", ",
                        setting -> out.add(setting.getKey() + " = " + Quoting.string(setting.getValue())));
    }

    void table(Statement.CreateTable table) {
        boolean isTemporary = Place.isTemporary(table.name().database()) && !out.showsSecrets();
        head(
                isTemporary ? "TEMPORARY TABLE" : "TABLE",
                table.onExists(),
                isTemporary ? new Name(null, table.name().table(), Position.NONE) : table.name());
        elements(table.columns(), table.elements());
        out.addIf(table.contents() == Statement.Contents.CLONED, " CLONE").optional(" AS ", table.like(), out::name);
        layout(table.layout());
        out.addIf(table.contents() == Statement.Contents.EMPTY, " EMPTY");
        tail(table.comment(), table.query());
    }

    void dictionary(Statement.CreateDictionary dictionary) {
        head("DICTIONARY", dictionary.onExists(), dictionary.name());
        DictionaryPrinter.print(dictionary.dictionary(), out);
        tail(dictionary.comment(), null);
    }

    void view(Statement.CreateView view) {
        head("VIEW", view.onExists(), view.name());
        elements(view.columns(), List.of());
        security(view.security());
        tail(view.comment(), view.query());
    }

    void materializedView(Statement.CreateMaterializedView view) {
        head("MATERIALIZED VIEW", view.onExists(), view.name());
        if (view.refresh() != null) {
            refresh(view.refresh());
        }
        out.optional(" TO ", view.target(), out::name);
        elements(view.columns(), List.of());
        if (!view.clusterBy().isEmpty()) {
            boolean single = view.clusterBy().size() == 1;
            out.line().add("CLUSTER BY ").addIf(single, "(");
            key(view.clusterBy());
            out.addIf(single, ")");
        }
        layout(view.layout());
        if (view.populate()) {
            out.line().add("POPULATE");
        }
        out.addIf(view.empty(), " EMPTY");
        if (!view.expectations().isEmpty()) {
            out.line()
                    .add("EXPECT (")
                    .join(view.expectations(), ", ", expressions::print)
                    .add(")");
        }
        security(view.security());
        tail(view.comment(), view.query());
    }

    private void security(SqlSecurity security) {
        if (!security.equals(SqlSecurity.UNSTATED)) {
            out.line();
            if (security.definer() != null) {
                String user = security.definer();
                out.add("DEFINER = "
                        + (user.equalsIgnoreCase("CURRENT_USER") ? Quoting.backQuoted(user) : Quoting.identifier(user))
                        + " ");
            }
            out.add("SQL SECURITY " + security.kind());
        }
    }

    private void refresh(RefreshClause clause) {
        out.line()
                .add("REFRESH")
                .addIf(!clause.period().isZero(), (clause.every() ? " EVERY " : " AFTER ") + clause.period());
        out.addIf(!clause.offset().isZero(), " OFFSET " + clause.offset())
                .addIf(!clause.spread().isZero(), " RANDOMIZE FOR " + clause.spread());
        out.addIf(!clause.dependsOn().isEmpty(), " DEPENDS ON ").join(clause.dependsOn(), ", ", out::name);
        if (clause.lookback() != null) {
            out.add(" LOOKBACK " + clause.lookback().span() + " ON ")
                    .name(clause.lookback().column());
        }
        queries.settings(clause.settings());
        out.addIf(
                clause.mode() != RefreshClause.Mode.REPLACE,
                " " + clause.mode().name().replace('_', ' '));
    }

    void stream(Statement.CreateStream stream) {
        head("STREAM", stream.onExists(), stream.name());
        out.add(stream.onView() ? " ON VIEW " : " ON TABLE ").name(stream.source());
        if (stream.at() != null) {
            out.add(" AT (STREAM => ").name(stream.at()).add(")");
        }
        out.add(" APPEND_ONLY = " + stream.appendOnly());
        out.optional(" COMMENT = ", stream.comment(), this::text);
    }

    private void head(String kind, OnExists onExists, Name name) {
        out.add("CREATE ").addIf(onExists == OnExists.REPLACE, "OR REPLACE ").add(kind + " ");
        out.addIf(onExists == OnExists.SKIP, "IF NOT EXISTS ").name(name);
    }

    private void tail(@Nullable String comment, @Nullable Query query) {
        if (comment != null) {
            out.line().add("COMMENT " + Quoting.string(comment));
        }
        if (query != null) {
            out.line().add("AS ");
            queries.print(query);
        }
    }

    private void elements(List<ColumnDeclaration> columns, List<TableElement> others) {
        if (others.isEmpty() && columns.stream().allMatch(CreatePrinter::isNameOnly)) {
            out.addIf(!columns.isEmpty(), " (")
                    .join(columns, ", ", column -> out.name(column.name()))
                    .addIf(!columns.isEmpty(), ")");
            return;
        }
        out.line().add("(");
        out.column(columns, this::column);
        out.addIf(!columns.isEmpty() && !others.isEmpty(), ",");
        out.column(others, this::element);
        out.line().add(")");
    }

    private void element(TableElement element) {
        if (element instanceof TableElement.Constraint constraint) {
            out.add("CONSTRAINT ").name(constraint.name());
            optional(" CHECK ", constraint.condition());
        } else if (element instanceof TableElement.SkipIndex index) {
            out.add("INDEX ").name(index.name());

            optional(" ", index.key());
            optional(" TYPE ", index.type());
            out.add(" GRANULARITY " + index.granularity());
        } else {
            out.add("PROJECTION ").name(element.name()).line().open();
            queries.print(((TableElement.Projection) element).query());
            out.close();
        }
    }

    private static boolean isNameOnly(ColumnDeclaration column) {
        return column.type() == null && column.expression() == null && column.comment() == null && column.ttl() == null;
    }

    private void column(ColumnDeclaration column) {
        out.add(Quoting.backQuoted(column.name())).addIf(column.type() != null, " " + column.type());
        out.addIf(column.kind() != ColumnDeclaration.Kind.PLAIN, " " + column.kind());
        optional(" ", column.expression());
        out.optional(" COMMENT ", column.comment(), this::text);
        optional(" TTL ", column.ttl());
    }

    void layout(TableLayout layout) {
        Expr.Call engine = layout.engine();
        if (engine != null) {
            out.line().add("ENGINE = " + Quoting.identifier(engine.name()));
            if (engine.name().equals("Join")) {
                // Its first two arguments are keywords, which quotes would disguise.
                List<Expr> all = engine.arguments();
                out.add("(")
                        .join(IntStream.range(0, all.size()).boxed().toList(), ", ", i -> {
                            if (i < 2
                                    && all.get(i) instanceof Expr.Identifier word
                                    && word.parts().get(0).matches("[a-zA-Z]+")) {
                                out.add(word.parts().get(0));
                            } else {
                                expressions.print(all.get(i));
                            }
                        })
                        .add(")");
            } else if (!engine.arguments().isEmpty()) {
                expressions.arguments(engine);
            }
        }
        if (layout.partitionBy() != null) {
            out.line();
            optional("PARTITION BY ", layout.partitionBy());
        }
        if (layout.primaryKey() != null) {
            out.line().add("PRIMARY KEY ");
            key(layout.primaryKey());
        }
        if (layout.orderBy() != null) {
            out.line().add("ORDER BY ");
            key(layout.orderBy());
        }
        if (layout.sampleBy() != null) {
            out.line();
            optional("SAMPLE BY ", layout.sampleBy());
        }
        if (!layout.ttl().isEmpty()) {
            out.line().add("TTL ").join(layout.ttl(), ", ", rule -> {
                expressions.unaliased(rule.expiry());
                optional(" WHERE ", rule.where());
                out.addIf(!rule.groupBy().isEmpty(), " GROUP BY ").join(rule.groupBy(), ", ", expressions::unaliased);
                out.addIf(!rule.assignments().isEmpty(), " SET ")
                        .join(rule.assignments().entrySet(), ", ", each -> {
                            out.name(each.getKey());
                            optional(" = ", each.getValue());
                        });
            });
        }
        queries.settings(layout.settings());
    }

    private void key(List<Expr> key) {
        boolean single = key.size() == 1 && !Syntax.isTuple(key.get(0));
        expressions.unaliased(single ? key.get(0) : new Expr.Call("tuple", key, Position.NONE));
    }

    private void optional(String lead, @Nullable Expr expression) {
        out.optional(lead, expression, expressions::unaliased);
    }

    private void text(String text) {
        out.add(Quoting.string(text));
    }
}
