package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;

/** UNION, INTERSECT or EXCEPT of two relations whose columns are of the same kinds. */
record SetOperation(Relation left, String operator, Relation right) implements Relation {
    @Override
    public List<Value> columns() {
        return left.columns();
    }

    @Override
    public int rows() {
        return left.rows() + (operator.startsWith("UNION") ? right.rows() : 0);
    }

    /** The selects on both sides only line the columns up. */
    @Override
    public int depth() {
        return Math.max(left.depth(), right.depth());
    }

    @Override
    public String query() {
        return "(%s) %s (%s)".formatted(left.query(), operator, right.query());
    }

    @Override
    public String sql() {
        return "(" + query() + ")";
    }

    @Override
    public List<Relation> children() {
        return List.of(left, right);
    }

    @Override
    public Syntax withChildren(List<Syntax> children) {
        return new SetOperation((Relation) children.get(0), operator, (Relation) children.get(1));
    }

    @Override
    public List<Relation> simpler() {
        List<Relation> simpler = new ArrayList<>(children());
        if (left instanceof Select first && right instanceof Select second) {
            int width = Math.min(first.columns().size(), second.columns().size());
            for (int i = 0; width > 1 && i < width; i++) {
                simpler.add(new SetOperation(first.withoutColumn(i), operator, second.withoutColumn(i)));
            }
        }
        return simpler;
    }
}
