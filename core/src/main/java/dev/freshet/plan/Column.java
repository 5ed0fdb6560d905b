package dev.freshet.plan;

import dev.freshet.type.Type;

/** A value that a plan node produces. Two columns are the same only if they are one object: the name is a label. */
public final class Column implements Expression {
    private final String name;
    private final Type type;

    public Column(String name, Type type) {
        this.name = name;
        this.type = type;
    }

    public String name() {
        return name;
    }

    @Override
    public Type type() {
        return type;
    }

    /** Another column with this name and type. */
    public Column copy() {
        return new Column(name, type);
    }

    @Override
    public String toString() {
        return name;
    }
}
