package dev.freshet.function.primitive;

import java.util.List;

/** The operators of SQL. OR, AND, CONCAT and ADD take any number of operands, which associate to the left. */
public enum Operator {
    OR("OR", Precedence.OR),
    AND("AND", Precedence.AND),
    NOT("NOT", Precedence.NOT),
    EQUAL("=", Precedence.COMPARISON),
    NOT_EQUAL("<>", Precedence.COMPARISON),
    LESS("<", Precedence.COMPARISON),
    LESS_OR_EQUAL("<=", Precedence.COMPARISON),
    GREATER(">", Precedence.COMPARISON),
    GREATER_OR_EQUAL(">=", Precedence.COMPARISON),
    IS_NULL("IS NULL", Precedence.COMPARISON),
    IS_NOT_NULL("IS NOT NULL", Precedence.COMPARISON),
    DISTINCT("IS DISTINCT FROM", Precedence.COMPARISON),
    NOT_DISTINCT("IS NOT DISTINCT FROM", Precedence.COMPARISON),
    BETWEEN("BETWEEN", Precedence.COMPARISON),
    /** The first operand is looked for among the others. */
    IN("IN", Precedence.COMPARISON),
    /** A third operand is the escape character, as it is for ILIKE. */
    LIKE("LIKE", Precedence.COMPARISON),
    ILIKE("ILIKE", Precedence.COMPARISON),
    CONCAT("||", Precedence.OTHER),
    BIT_AND("&", Precedence.OTHER),
    BIT_OR("|", Precedence.OTHER),
    SHIFT_LEFT("<<", Precedence.OTHER),
    SHIFT_RIGHT(">>", Precedence.OTHER),
    JSON_TEXT("->>", Precedence.OTHER),
    ADD("+", Precedence.SUM),
    SUBTRACT("-", Precedence.SUM),
    MULTIPLY("*", Precedence.PRODUCT),
    DIVIDE("/", Precedence.PRODUCT),
    INTEGER_DIVIDE("//", Precedence.PRODUCT),
    MODULO("%", Precedence.PRODUCT),
    NEGATE("-", Precedence.PREFIX),
    BIT_NOT("~", Precedence.PREFIX),
    /** A CASE on a value. The operands are the value, pairs of a key and its result, and the result for no match. */
    SWITCH("CASE", Precedence.PREFIX);

    /** How tightly an operator binds, from the loosest to the tightest. */
    public enum Precedence {
        OR,
        AND,
        NOT,
        COMPARISON,
        OTHER,
        SUM,
        PRODUCT,
        PREFIX,
        OPERAND;

        /** The level that binds next more tightly. */
        public Precedence tighter() {
            return switch (this) {
                case OR -> AND;
                case AND -> NOT;
                case NOT -> COMPARISON;
                case COMPARISON -> OTHER;
                case OTHER -> SUM;
                case SUM -> PRODUCT;
                case PRODUCT -> PREFIX;
                case PREFIX, OPERAND -> OPERAND;
            };
        }
    }

    private final String symbol;
    private final Precedence precedence;

    Operator(String symbol, Precedence precedence) {
        this.symbol = symbol;
        this.precedence = precedence;
    }

    public String symbol() {
        return symbol;
    }

    public Precedence precedence() {
        return precedence;
    }

    /** Applies the operator to parts such as a {@link Template} takes. */
    public Primitive of(Object... operands) {
        List<Primitive> nodes = Template.nodes(operands);
        boolean joins = this == OR || this == AND || this == CONCAT || this == ADD;
        return joins && nodes.size() == 1 ? nodes.get(0) : new Primitive.Operation(this, nodes);
    }
}
