package dev.freshet.function.primitive;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Primitive} with its ClickHouse type: a function's argument or its result.
 *
 * @param value has exactly the DuckDB type that {@link SqlTypes} gives
 * @param test is the same as a BOOLEAN. ClickHouse's conditions are numbers, so each term has both forms.
 * @param keepsNull says that the value is NULL by itself whenever an argument is, so it needs no guard
 * @param textOnly is a quicker term, which is right if every string in the arguments is UTF-8 text
 * @param signature is there if the term is the whole of a declared function. It takes no part in equality.
 */
public record Term(
        Type type,
        Primitive value,
        Primitive test,
        @Nullable Constant constant,
        boolean keepsNull,
        @Nullable Term textOnly,
        @Nullable Signature signature) {
    /** A term that costs more is given a name rather than repeated. */
    private static final int MAX_REPEATED_COST = 16;

    private static final AtomicLong PLACEHOLDERS = new AtomicLong();

    public Term(Type type, Primitive value, Primitive test, @Nullable Constant constant, boolean keepsNull) {
        this(type, value, test, constant, keepsNull, null, null);
    }

    /** The tree must already have the right DuckDB type. */
    public static Term of(Type type, Primitive value) {
        return new Term(type, value, isNonZero(value), null, false);
    }

    public static Term of(Type type, String pattern, Object... parts) {
        return of(type, Primitive.of(pattern, parts));
    }

    /** Casts the tree to the right DuckDB type. */
    public static Term cast(Type type, Primitive value) {
        return of(type, new Primitive.Cast(value, SqlTypes.storage(type), false));
    }

    public static Term cast(Type type, String pattern, Object... parts) {
        return cast(type, Primitive.of(pattern, parts));
    }

    /** A UInt8 from a BOOLEAN. */
    public static Term condition(Primitive test) {
        return new Term(Types.UINT8, new Primitive.Cast(test, Types.UINT8, false), test, null, false);
    }

    public static Term condition(String pattern, Object... parts) {
        return condition(Primitive.of(pattern, parts));
    }

    public static Term constant(Type type, @Nullable Object value) {
        Primitive literal = new Primitive.Literal(type.base(), value);
        return new Term(type, literal, isNonZero(literal), new Constant(value), true);
    }

    public static Term defaultOf(Type type) {
        return constant(type, Types.defaultValue(type));
    }

    /** Stands for an argument; the first is number 1. */
    public static Term argument(int number, Type type, @Nullable Constant constant) {
        return new Term(
                type,
                new Primitive.Argument(number - 1, false),
                new Primitive.Argument(number - 1, true),
                constant,
                true);
    }

    /** Stands for an argument of each of the types. */
    public static List<Term> arguments(List<Type> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> argument(i + 1, types.get(i), null))
                .toList();
    }

    public static Term tuple(List<Term> fields) {
        return of(new Type.Tuple(fields.stream().map(Term::type).toList()), Primitive.tuple(fields));
    }

    private static Primitive isNonZero(Primitive value) {
        return new Primitive.Operation(Operator.NOT_EQUAL, List.of(value, new Primitive.Untyped(BigDecimal.ZERO)));
    }

    /** The constant's value, or null if the term is no constant or is NULL. */
    public @Nullable Object known() {
        return constant == null ? null : constant.value();
    }

    /** The same tree under another ClickHouse type of the same DuckDB type. */
    public Term as(Type other) {
        return new Term(other, value, test, constant, keepsNull);
    }

    public Term keepingNull() {
        return new Term(type, value, test, constant, true);
    }

    /** The term for arguments that hold no bytes other than text. */
    public Term onText() {
        return textOnly == null ? this : textOnly;
    }

    public Term withTextOnly(Term quicker) {
        return equals(quicker) ? this : new Term(type, value, test, constant, keepsNull, quicker, signature);
    }

    public Term signed(Signature origin) {
        return new Term(type, value, test, constant, keepsNull, textOnly, origin);
    }

    /** This term with its arguments replaced by others. */
    public Term on(List<Term> arguments) {
        return new Term(type, value.on(arguments), test.on(arguments), constant, keepsNull);
    }

    /** This term as the given type, with that type's default in place of NULL. */
    public Term orDefault(Type other) {
        return of(other, "coalesce(%s, %s)", this, defaultOf(other));
    }

    /** A field of a tuple or of an aggregate's state, counted from 0. */
    public Term field(int index) {
        Type field = ((Type.Tuple) SqlTypes.layout(type)).fields().get(index);
        return known() instanceof List<?> values
                ? constant(field, values.get(index))
                : of(field, "struct_extract(%s, %s)", this, SqlTypes.field(index));
    }

    public List<Term> fields() {
        return IntStream.range(0, ((Type.Tuple) SqlTypes.layout(type)).fields().size())
                .mapToObj(this::field)
                .toList();
    }

    /** Lets the body use this term several times, without the tree growing with each level of nesting. */
    public Term let(Function<Term, Term> body) {
        return constant != null || cost(value) <= MAX_REPEATED_COST ? body.apply(this) : named(body);
    }

    /** Evaluates this term ahead of the body. DuckDB's TRY needs that, as it takes no operand that can raise an error of ours. */
    public Term named(Function<Term, Term> body) {
        Primitive placeholder = new Primitive.Variable("v_" + PLACEHOLDERS.incrementAndGet());
        Term result = body.apply(of(type, placeholder));
        // The name is settled last, so that it differs from those bound in the body and is the same for equal terms.
        Primitive.Variable variable = new Primitive.Variable("v" + nestedLets(result.value));
        Primitive renamed = result.value.mapLeaves(leaf -> leaf.equals(placeholder) ? variable : leaf);
        return of(result.type, new Primitive.Let(variable.name(), value, renamed));
    }

    private static int nestedLets(Primitive node) {
        return (node instanceof Primitive.Let ? 1 : 0)
                + node.operands().stream().mapToInt(Term::nestedLets).max().orElse(0);
    }

    private static int cost(Primitive node) {
        if (node instanceof Primitive.Lambda
                || node instanceof Primitive.Let
                || node instanceof Primitive.Failure
                || (node instanceof Primitive.Call call && call.isCallback())) {
            return MAX_REPEATED_COST + 1;
        }
        return (node instanceof Primitive.Call ? 3 : 1)
                + node.operands().stream().mapToInt(Term::cost).sum();
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Term other
                && type.equals(other.type)
                && value.equals(other.value)
                && test.equals(other.test)
                && keepsNull == other.keepsNull
                && Objects.equals(constant, other.constant)
                && Objects.equals(textOnly, other.textOnly);
    }

    /** Leaves the trees out, since expressions are hashed often and already differ in their names and arguments. */
    @Override
    public int hashCode() {
        return type.hashCode();
    }
}
