package dev.freshet.sql.printer;

import dev.freshet.sql.tree.Expr;
import dev.freshet.type.ValuePrinter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The names that ClickHouse gives result columns: operators as functions, nothing quoted, aliases in place of what they name. */
public final class ColumnNames {

    /** ClickHouse's parser turns these into its own functions. Any other name stays as it was written. */
    private static final Map<String, String> STANDARD_FORMS = Map.of(
            "substring",
            "substring",
            "trim",
            "trimBoth",
            "ltrim",
            "trimLeft",
            "rtrim",
            "trimRight",
            "datediff",
            "dateDiff",
            "date_diff",
            "dateDiff");

    private final SqlWriter out = SqlWriter.oneLine();
    private int subqueries;

    private final Function<List<String>, String> identifiers;

    private ColumnNames(Function<List<String>, String> identifiers) {
        this.identifiers = identifiers;
    }

    public static String of(Expr expression) {
        return of(expression, parts -> String.join(".", parts));
    }

    /** Names an expression's column. The function gives the name of an identifier from its parts. */
    public static String of(Expr expression, Function<List<String>, String> identifiers) {
        ColumnNames names = new ColumnNames(identifiers);
        names.add(expression);
        return names.out.toString();
    }

    private void add(Expr expression) {
        if (expression instanceof Expr.Call call) {
            call(call);
        } else if (expression instanceof Expr.Identifier identifier) {
            out.add(identifiers.apply(identifier.parts()));
        } else if (expression instanceof Expr.Aliased aliased) {
            out.add(aliased.name());
        } else if (expression instanceof Expr.Literal literal) {
            out.add(literal.value() instanceof Double number ? floating(number) : ExpressionPrinter.literal(literal));
        } else if (expression instanceof Expr.Lambda lambda) {
            out.add("lambda(tuple(" + String.join(", ", lambda.parameters()) + "), ");
            add(lambda.body());
            out.add(")");
        } else if (expression instanceof Expr.Subquery) {
            subqueries++;
            out.add("_subquery_" + subqueries);
        } else {
            new ExpressionPrinter(out).print(expression);
        }
    }

    private void call(Expr.Call call) {
        if (call.name().equals("array")) {
            list("[", call.arguments(), "]");
            return;
        }
        out.addIf(
                        !call.name().equals("tuple"),
                        STANDARD_FORMS.getOrDefault(call.name().toLowerCase(Locale.ROOT), call.name()))
                .addIf(call.distinct(), "Distinct");
        if (!call.parameters().isEmpty()) {
            list("(", call.parameters(), ")");
        }
        list("(", call.arguments(), ")");
        if (call.window() != null) {
            new WindowPrinter(out, this::add).over(call.window());
        }
    }

    private void list(String opening, List<Expr> items, String closing) {
        out.add(opening).join(items, ", ", this::add).add(closing);
    }

    /** A whole number ends in a point, which tells it from an integer. */
    private static String floating(double number) {
        String text = ValuePrinter.floating(number);
        return text.matches("-?\\d+") ? text + "." : text;
    }
}
