package dev.freshet.view.triggered;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.VIOLATED_CONSTRAINT;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.Guards;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;

/** What each inserted row must meet: the table's constraints, and the values that its engine allows in a sign or a deletion column. */
record RowChecks(Analyzer analyzer) {
    /** The rows, such that reading one that breaks a rule fails. */
    Plan checked(TableDefinition table, Plan rows) {
        TableEngine engine = table.tableEngine();
        if (table.constraints().isEmpty() && engine.fixedColumns().isEmpty()) {
            return rows;
        }
        Scope scope = analyzer.scope(table, rows);
        List<Expression> guards = new ArrayList<>();
        for (TableElement.Constraint constraint : table.constraints()) {
            List<ColumnDefinition> used = Identifiers.columns(constraint.condition(), table);
            guards.add(guard(
                    analyzer.inDatabaseOf(table.name()).condition(constraint.condition(), scope),
                    VIOLATED_CONSTRAINT,
                    "A row breaks the constraint %s of table %s, %s"
                            .formatted(
                                    Quoting.backQuoted(constraint.name()),
                                    table.name(),
                                    SqlText.of(constraint.condition())),
                    used.stream().map(ColumnDefinition::name).toList(),
                    rows,
                    scope));
        }
        boolean signed = engine.family() == TableEngine.Family.COLLAPSING
                || engine.family() == TableEngine.Family.VERSIONED_COLLAPSING;
        if (signed
                || (engine.family() == TableEngine.Family.REPLACING
                        && engine.arguments().size() > 1)) {
            String name = engine.arguments().get(signed ? 0 : 1);
            guards.add(guard(
                    Expressions.call(
                            "in", column(name, scope), Expressions.literal(signed ? -1 : 0), Expressions.literal(1)),
                    INCORRECT_DATA,
                    "Column %s of table %s must be %s or 1"
                            .formatted(Quoting.backQuoted(name), table.name(), signed ? -1 : 0),
                    List.of(name),
                    rows,
                    scope));
        }
        return Plans.filter(rows, Expressions.and(guards));
    }

    private Expression column(String name, Scope scope) {
        return analyzer.scalar(new Expr.Identifier(List.of(name), Position.NONE), scope);
    }

    private Expression guard(
            Expression condition, ErrorCode code, String message, List<String> shown, Plan rows, Scope scope) {
        List<Expression> detail = new ArrayList<>(List.of(
                Expressions.literal(": row "),
                Expressions.call("plus", HiddenColumn.BLOCK_OFFSET.in(rows), Expressions.literal(1))));
        shown.forEach(name -> detail.addAll(List.of(
                Expressions.literal(", " + name + " = "),
                Expressions.call(
                        "ifNull", Expressions.call("toString", column(name, scope)), Expressions.literal("NULL")))));
        List<Expression> arguments = List.of(condition, Expressions.call("concat", detail));
        List<Term> terms = Expressions.terms(arguments);
        return Expressions.apply(
                "require", arguments, Guards.require(terms.get(0), code, message, terms.get(1)), Stability.IMMUTABLE);
    }
}
