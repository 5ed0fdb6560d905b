package dev.freshet.engine.duckdb.print;

import dev.freshet.function.primitive.EngineFailures;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Operator.Precedence;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import java.util.List;
import java.util.function.Function;

/** Prints a {@link Primitive} as DuckDB SQL. It adds few parentheses, as each pair takes DuckDB time to parse. */
public final class PrimitivePrinter {
    private final Function<Primitive.Argument, String> arguments;
    private final StringBuilder out = new StringBuilder();

    private PrimitivePrinter(Function<Primitive.Argument, String> arguments) {
        this.arguments = arguments;
    }

    /** The result needs no parentheses around it, and neither may the SQL that the function gives for an argument. */
    public static String print(Primitive node, Function<Primitive.Argument, String> arguments) {
        return new PrimitivePrinter(arguments).add(node, Precedence.OPERAND).out.toString();
    }

    private static Precedence precedence(Primitive node) {
        if (node instanceof Primitive.Operation operation) {
            // Dialects rank these operators differently, so they always get parentheses.
            boolean isUncertain =
                    operation.operator().precedence() == Precedence.OTHER || operation.operator() == Operator.BIT_NOT;
            return isUncertain ? Precedence.OR : operation.operator().precedence();
        }
        boolean isSigned = node instanceof Primitive.Untyped constant
                && constant.value() instanceof Number number
                && number.doubleValue() < 0;
        return isSigned || node instanceof Primitive.Case ? Precedence.PREFIX : Precedence.OPERAND;
    }

    private PrimitivePrinter add(String text) {
        out.append(text);
        return this;
    }

    /** Adds the node, in parentheses if it binds less tightly than its place needs. */
    private PrimitivePrinter add(Primitive node, Precedence least) {
        return precedence(node).compareTo(least) < 0 ? add("(").add(node).add(")") : add(node);
    }

    private PrimitivePrinter add(List<Primitive> nodes, String separator, Precedence least) {
        for (int i = 0; i < nodes.size(); i++) {
            add(i == 0 ? "" : separator).add(nodes.get(i), least);
        }
        return this;
    }

    private PrimitivePrinter add(List<Primitive> nodes) {
        return add(nodes, ", ", Precedence.OR);
    }

    private PrimitivePrinter add(Primitive node) {
        if (node instanceof Primitive.Argument argument) {
            return add(arguments.apply(argument));
        } else if (node instanceof Primitive.Literal literal) {
            return add(SqlLiterals.of(literal.type(), literal.value()));
        } else if (node instanceof Primitive.Untyped constant) {
            return add(SqlLiterals.untyped(constant.value()));
        } else if (node instanceof Primitive.Variable variable) {
            return add(variable.name());
        } else if (node instanceof Primitive.Operation operation) {
            return operation(operation.operator(), operation.operands());
        } else if (node instanceof Primitive.Call call) {
            return call.function().equals("list_value")
                    ? add("[").add(call.operands()).add("]")
                    : add(call.function()).add("(").add(call.operands()).add(")");
        } else if (node instanceof Primitive.Cast cast) {
            return cast(cast.value(), SqlTypes.name(cast.type()), cast.tries());
        } else if (node instanceof Primitive.ForeignCast cast) {
            return cast(cast.value(), cast.type(), false);
        } else if (node instanceof Primitive.Case) {
            return add("CASE").branches(node.operands());
        } else if (node instanceof Primitive.Lambda lambda) {
            return add("lambda " + String.join(", ", lambda.parameters()) + ": ")
                    .add(lambda.body());
        } else if (node instanceof Primitive.Let let) {
            return add("invoke(lambda " + let.name() + ": ")
                    .add(let.body())
                    .add(", ")
                    .add(let.value())
                    .add(")");
        } else if (node instanceof Primitive.Struct struct) {
            for (int i = 0; i < struct.names().size(); i++) {
                add(i == 0 ? "{" : ", ")
                        .add(SqlLiterals.string(struct.names().get(i)))
                        .add(": ")
                        .add(struct.operands().get(i));
            }
            return add("}");
        }
        Primitive.Failure failure = (Primitive.Failure) node;
        String start = EngineFailures.open(failure.code()) + failure.message();
        return add(
                failure.operands().isEmpty()
                        ? Primitive.call("error", start + EngineFailures.CLOSE)
                        : Primitive.of("error(concat(%s, %s, %s))", start, failure.operands(), EngineFailures.CLOSE));
    }

    private PrimitivePrinter cast(Primitive value, String type, boolean tries) {
        return tries || precedence(value) != Precedence.OPERAND
                ? add(tries ? "TRY_CAST(" : "CAST(").add(value).add(" AS " + type + ")")
                : add(value).add("::" + type);
    }

    private PrimitivePrinter branches(List<Primitive> operands) {
        int last = operands.size() - 1;
        for (int i = 0; i < last; i += 2) {
            add(" WHEN ").add(operands.get(i)).add(" THEN ").add(operands.get(i + 1));
        }
        return operands.get(last).equals(Primitive.Untyped.NULL)
                ? add(" END")
                : add(" ELSE ").add(operands.get(last)).add(" END");
    }

    private PrimitivePrinter operation(Operator operator, List<Primitive> operands) {
        Precedence own = operator.precedence();
        Precedence tighter = own == Precedence.OTHER ? Precedence.PREFIX : own.tighter();
        Primitive first = operands.get(0);
        List<Primitive> rest = operands.subList(1, operands.size());
        String symbol = " " + operator.symbol() + " ";
        return switch (operator) {
            case NOT -> add("NOT ").add(first, Precedence.PREFIX);
            case NEGATE, BIT_NOT -> add(operator.symbol()).add(first, Precedence.OPERAND);
            case IS_NULL, IS_NOT_NULL -> add(first, tighter).add(" " + operator.symbol());
            case SWITCH -> add("CASE ").add(first, Precedence.OPERAND).branches(rest);
            case IN -> add(first, tighter).add(" IN (").add(rest).add(")");
            case BETWEEN -> add(first, tighter).add(symbol).add(rest, " AND ", tighter);
            case LIKE, ILIKE -> add(first, tighter).add(symbol).add(rest, " ESCAPE ", Precedence.OPERAND);
            default ->
                add(first, own == Precedence.SUM ? own : tighter).add(symbol).add(rest, symbol, tighter);
        };
    }
}
