package dev.freshet.sql.printer;

import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints queries a clause to a line, as ClickHouse does. */
final class QueryPrinter {
    private final SqlWriter out;
    private final ExpressionPrinter expressions;
    private final WindowPrinter windows;

    QueryPrinter(SqlWriter out) {
        this.out = out;
        this.expressions = new ExpressionPrinter(out);
        this.windows = new WindowPrinter(out, expressions::print);
    }

    void print(Query query) {
        if (!(query instanceof Query.SetOperation operation)) {
            select((Query.Select) query);
            return;
        }
        boolean tight = operation.operator() == Query.Operator.INTERSECT;
        if (tight
                && operation.left() instanceof Query.SetOperation left
                && left.operator() != Query.Operator.INTERSECT) {
            parenthesized(left);
        } else {
            print(operation.left());
        }
        out.line()
                .add(operation.operator() + (operation.distinct() ? " DISTINCT" : " ALL"))
                .line();
        if (operation.right() instanceof Query.SetOperation) {
            parenthesized(operation.right());
        } else {
            print(operation.right());
        }
    }

    void parenthesized(Query query) {
        out.open();
        print(query);
        out.close();
    }

    void settings(Map<String, String> settings) {
        if (!settings.isEmpty()) {
            out.line().add("SETTINGS ");
            assignments(settings);
        }
    }

    void assignments(Map<String, String> settings) {
        out.join(
                settings.entrySet(),
                ", ",
                setting -> out.name(setting.getKey())
                        .add(" = ")
                        .add(
                                !out.showsSecrets() && Secrets.isSetting(setting.getKey(), setting.getValue())
                                        ? Secrets.HIDDEN
                                        : settingValue(setting.getValue())));
    }

    /** A number goes without quotes only if reading it gives the same text back, which 007 would not. */
    private static String settingValue(String value) {
        boolean bare = value.equals("true")
                || value.equals("false")
                || (NumberLiterals.isLong(value)
                        && Long.toString(Long.parseLong(value)).equals(value));
        return bare ? value : Quoting.string(value);
    }

    private void select(Query.Select select) {
        if (!select.with().isEmpty()) {
            boolean recursive = select.with().stream()
                    .anyMatch(entry -> entry instanceof Query.NamedQuery named && named.recursive());
            items(recursive ? "WITH RECURSIVE" : "WITH", select.with(), this::with);
            out.line();
        }
        items(select.distinct() ? "SELECT DISTINCT" : "SELECT", select.items(), expressions::print);
        if (select.from() != null) {
            out.line().add("FROM");
            from(select.from());
        }
        clause("PREWHERE ", select.prewhere());
        clause("WHERE ", select.where());
        if (select.groupBy() != null) {
            groupBy(select.groupBy());
        }
        if (select.totals()) {
            out.line().add("WITH TOTALS");
        }
        clause("HAVING ", select.having());
        if (!select.windows().isEmpty()) {
            out.line();
            items("WINDOW", select.windows().entrySet(), window -> {
                out.name(window.getKey()).add(" AS ");
                windows.definition(window.getValue());
            });
        }
        clause("QUALIFY ", select.qualify());
        if (!select.orderBy().isEmpty()) {
            out.line();
            items("ORDER BY", select.orderBy(), windows::orderItem);
        }
        if (select.interpolate() != null) {
            interpolate(select.interpolate());
        }
        if (select.limitBy() != null) {
            limitBy(select.limitBy());
        }
        if (select.limit() != null) {
            limit(select.limit());
        }
        settings(select.settings());
    }

    private void with(Query.With entry) {
        if (entry instanceof Query.NamedQuery named) {
            out.name(named.name());
            if (!named.columns().isEmpty()) {
                out.add(" (").join(named.columns(), ", ", out::name).add(")");
            }
            out.add(" AS").line();
            parenthesized(named.query());
        } else {
            expressions.print(((Query.NamedExpr) entry).alias());
        }
    }

    private void from(From from) {
        if (from instanceof From.Join join) {
            join(join);
        } else if (from instanceof From.ArrayJoin join) {
            from(join.input());
            out.line();
            items(join.outer() ? "LEFT ARRAY JOIN" : "ARRAY JOIN", join.arrays(), expressions::print);
        } else if (from instanceof From.Table table) {
            out.add(" ").name(table.name());
            out.optional(" AS ", table.alias(), out::name);
            out.addIf(table.isFinal(), " FINAL");
            out.optional(
                    " SAMPLE ",
                    table.sample(),
                    sample -> out.add(sample.size().toString())
                            .addIf(sample.offset().numerator().signum() > 0, " OFFSET " + sample.offset()));
        } else if (from instanceof From.TableFunction function) {
            out.add(" ");
            expressions.function(function.call());
            out.optional(" AS ", function.alias(), out::name);
        } else if (from instanceof From.Derived derived) {
            out.line();
            parenthesized(derived.query());
            out.optional(" AS ", derived.alias(), out::name);
        }
    }

    private void join(From.Join join) {
        from(join.left());
        out.line()
                .addIf(join.strictness() != From.Strictness.ALL, join.strictness() + " ")
                .add(join.side() + " JOIN");
        from(join.right());
        optional(" ON ", join.on());
        if (!join.using().isEmpty()) {
            out.add(" USING (").join(join.using(), ", ", out::name).add(")");
        }
    }

    private void groupBy(Query.GroupBy groupBy) {
        out.line();
        switch (groupBy.kind()) {
            case ALL -> out.add("GROUP BY ALL");
            case SETS ->
                out.add("GROUP BY GROUPING SETS (")
                        .join(groupBy.sets(), ", ", this::groupingSet)
                        .add(")");
            case PLAIN -> items("GROUP BY", groupBy.sets().get(0), expressions::print);
            case ROLLUP, CUBE -> {
                items("GROUP BY", groupBy.sets().get(0), expressions::print);
                out.line().add("WITH " + groupBy.kind());
            }
        }
    }

    private void groupingSet(List<Expr> keys) {
        out.add("(").join(keys, ", ", expressions::print).add(")");
    }

    private void interpolate(List<Expr.Aliased> columns) {
        out.line().add("INTERPOLATE").addIf(!columns.isEmpty(), " (");
        out.join(columns, ", ", column -> {
            out.name(column.name()).add(" AS ");
            expressions.unaliased(column.expression());
        });
        out.addIf(!columns.isEmpty(), ")");
    }

    private void limitBy(Query.LimitBy limitBy) {
        clause("LIMIT ", limitBy.count());
        optional(" OFFSET ", limitBy.offset());
        items(" BY", limitBy.keys(), expressions::print);
    }

    private void limit(Query.Limit limit) {
        if (limit.count() == null && limit.offset() != null) {
            clause("OFFSET ", limit.offset());
            return;
        }
        out.line().add("LIMIT");
        optional(" ", limit.count());
        optional(" OFFSET ", limit.offset());
        out.addIf(limit.withTies(), " WITH TIES");
        optional(" AFTER ", limit.after());
        out.addIf(limit.all(), " ALL");
        optional(" UNTIL ", limit.until());
    }

    /** Prints a keyword and its items, each on a line of its own. A single item stays on the keyword's line. */
    private <T> void items(String keyword, Collection<T> items, Consumer<T> printer) {
        out.add(keyword);
        if (items.size() == 1) {
            out.add(" ");
            printer.accept(items.iterator().next());
        } else {
            out.column(items, printer);
        }
    }

    private void clause(String keyword, @Nullable Expr expression) {
        if (expression != null) {
            out.line();
            optional(keyword, expression);
        }
    }

    private void optional(String lead, @Nullable Expr expression) {
        out.optional(lead, expression, expressions::print);
    }
}
