package dev.freshet.function.regex;

/** One instruction of a {@link SimplePattern}. Each leads to the one after it, unless it names another. */
final class Step {
    enum Kind {
        /** From {@link #min} to {@link #max} characters of a set. */
        RUN,
        /** One byte of a literal, which is the operand. */
        BYTE,
        /** Notes the place under the operand. A group n starts at 2n and ends at 2n + 1. */
        SAVE,
        /** Tries the next step, and if that fails the one that the operand names. */
        FORK,
        JUMP,
        START,
        END,
        BOUNDARY,
        MATCH
    }

    final Kind kind;
    int operand;

    /** Whether each byte is in the set. Those beyond ASCII all are, or none is. */
    final boolean[] members;

    int min = 1;
    int max = 1;
    boolean isLazy;

    /** Whether a match can pass this step by, so that what it saved must be taken back when a way through it fails. */
    boolean isOptional;

    /** Whether what follows may match after the run has given characters back. */
    boolean yields = true;

    Step(Kind kind, int operand) {
        this.kind = kind;
        this.operand = operand;
        members = new boolean[0];
    }

    Step(boolean[] members) {
        kind = Kind.RUN;
        this.members = members;
    }
}
