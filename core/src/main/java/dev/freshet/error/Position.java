package dev.freshet.error;

/** A place in SQL text. Lines and columns count from 1. */
public record Position(int line, int column) {
    /** For syntax that the user did not write. */
    public static final Position NONE = new Position(0, 0);

    @Override
    public String toString() {
        return "line " + line + ", column " + column;
    }
}
