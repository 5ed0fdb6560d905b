package dev.freshet.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.function.Aggregates;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.Signature;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class FingerprintTest {
    private static final Type OSLO = new Type.DateTime(Types.zone("Europe/Oslo"));

    private static Plan.Scan scan(String table, Type type) {
        return new Plan.Scan(1, table, Map.of(new Column("x", type), "c1"));
    }

    private static Column x(Plan plan) {
        return plan.columns().get(0);
    }

    private static Plan project(Plan input, UnaryOperator<Expression> value) {
        Expression result = value.apply(x(input));
        return new Plan.Project(input, Map.of(new Column("result", result.type()), result));
    }

    private static String of(Type type, UnaryOperator<Expression> value) {
        return Fingerprint.of(project(scan("t1", type), value));
    }

    private static String ofTerm(Term term) {
        return of(Types.INT64, x -> Expressions.primitive("f", term, x));
    }

    private static String ofAggregate(String name, Term... parameters) {
        Plan rows = scan("t1", Types.INT64);
        Aggregation aggregation = Aggregates.bind(
                name,
                Invocation.internal(name, Expressions.terms(rows.columns())),
                Invocation.internal(name, List.of(parameters)));
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Expression value = AggregateCall.finish(name, aggregation, rows.columns(), call -> {
            Column column = new Column("state", call.type());
            calls.put(column, call);
            return column;
        });
        return Fingerprint.of(project(new Plan.Aggregate(rows, Map.of(), calls), unused -> value));
    }

    @Test
    void aDeclaredFunctionCountsByItsSignatureAndNotByItsTree() {
        Signature first = new Signature("twice", 0, Term.arguments(List.of(Types.INT64)));
        Signature second = new Signature("twice", 1, first.arguments());
        Term sum = Term.of(Types.INT64, "$1 + $1");
        Term product = Term.of(Types.INT64, "2 * $1");

        assertThat(ofTerm(sum.signed(first)))
                .isEqualTo(ofTerm(product.signed(first)))
                .isNotEqualTo(ofTerm(sum.signed(second)));
        assertThat(ofTerm(sum)).isNotEqualTo(ofTerm(product));
    }

    @Test
    void labelsAndThePlacesOfProjectionsDoNotCount() {
        UnaryOperator<Expression> negate = x -> Expressions.call("negate", x);
        Plan inSteps = project(project(Plans.fresh(scan("t1", Types.INT64)), negate), negate);

        assertThat(Fingerprint.of(inSteps)).isEqualTo(of(Types.INT64, x -> negate.apply(negate.apply(x))));
    }

    @Test
    void tablesZonesAndConstantsCount() {
        assertThat(List.of(
                        Fingerprint.of(scan("t1", OSLO)),
                        Fingerprint.of(scan("t2", OSLO)),
                        of(OSLO, x -> Expressions.call("toHour", x)),
                        of(Types.DATE_TIME, x -> Expressions.call("toHour", x)),
                        of(OSLO, x -> Expressions.call("toHour", x, Expressions.literal("Asia/Tokyo"))),
                        of(
                                Types.STRING,
                                x -> Expressions.call("in", x, Expressions.literal("a"), Expressions.literal("b"))),
                        of(Types.STRING, x -> Expressions.call("in", x, Expressions.literal("a, b"))),
                        of(Types.STRING, x -> Expressions.literal(ByteStrings.of(new byte[] {-1}))),
                        of(Types.STRING, x -> Expressions.literal(ByteStrings.of(new byte[] {-2}))),
                        of(Types.STRING, x -> new Expression.Literal(Types.STRING.orNull(), null)),
                        of(Types.STRING, x -> new Expression.Literal(Types.STRING.orNull(), "null")),
                        of(Types.STRING, x -> new Expression.Literal(Types.FLOAT64, 0.0)),
                        of(Types.STRING, x -> new Expression.Literal(Types.FLOAT64, -0.0))))
                .doesNotHaveDuplicates();
    }

    @Test
    void anAggregatesParametersAndCombinatorsCount() {
        assertThat(List.of(
                        ofAggregate("quantile", Term.constant(Types.FLOAT64, 0.5)),
                        ofAggregate("quantile", Term.constant(Types.FLOAT64, 0.9)),
                        ofAggregate("groupArray"),
                        ofAggregate("groupArray", Term.constant(Types.INT64, 2L)),
                        ofAggregate("varPop"),
                        ofAggregate("varSamp"),
                        ofAggregate("sum"),
                        ofAggregate("sumDistinct"),
                        ofAggregate("sumOrNull"),
                        ofAggregate("sumOrDefault")))
                .doesNotHaveDuplicates();
    }

    @Test
    void theParametersOfNestedLambdasAreToldApart() {
        Column outer = new Column("a", Types.INT64);
        Column inner = outer.copy();
        Function<Column, String> using = parameter -> of(
                new Type.Array(Types.INT64),
                x -> new Expression.Transform(outer, x, new Expression.Transform(inner, x, parameter)));

        assertThat(using.apply(outer)).isNotEqualTo(using.apply(inner));
    }

    @Test
    void twoScansOfOneTableAreToldApart() {
        Plan left = scan("t1", Types.INT64);
        Plan right = scan("t1", Types.INT64);
        Plan join = new Plan.Join(Plan.Join.Kind.LEFT, left, right, Expressions.call("less", x(left), x(right)));
        Function<Column, String> correlated = used -> Fingerprint.of(new Plan.Filter(
                left,
                new Expression.Subquery(
                        Expression.Subquery.Kind.EXISTS, List.of(), new Plan.Filter(right, used), Types.UINT8)));

        assertThat(Fingerprint.of(Plans.select(join, left.columns())))
                .isNotEqualTo(Fingerprint.of(Plans.select(join, right.columns())));
        assertThat(correlated.apply(x(left))).isNotEqualTo(correlated.apply(x(right)));
    }

    @Test
    void aSubqueryIsToldApartFromItsEnclosingQueryWhereNoStoredColumnShowsIt() {
        Plan outer = withPaddedConstant();
        Plan inner = withPaddedConstant();
        Function<Plan, String> using = owner -> Fingerprint.of(new Plan.Filter(
                outer,
                new Expression.Subquery(
                        Expression.Subquery.Kind.EXISTS,
                        List.of(),
                        new Plan.Filter(inner, owner.columns().get(1)),
                        Types.UINT8)));

        assertThat(using.apply(outer)).isNotEqualTo(using.apply(inner));
    }

    private static Plan withPaddedConstant() {
        Plan left = scan("t1", Types.INT64);
        Plan right = project(scan("t2", Types.INT64), x -> Expressions.literal(1));
        return new Plan.Join(Plan.Join.Kind.LEFT, left, right, x(left));
    }
}
