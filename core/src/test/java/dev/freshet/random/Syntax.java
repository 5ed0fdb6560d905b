package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A piece of SQL as a tree, so that a failing case can be made smaller. */
interface Syntax {
    String sql();

    List<? extends Syntax> children();

    Syntax withChildren(List<Syntax> children);

    /** Smaller pieces to try in this one's place. They may be invalid, but must be deterministic if they are valid. */
    default List<? extends Syntax> simpler() {
        return List.of();
    }

    /** This piece and all below it, parents first. */
    default Stream<Syntax> subtrees() {
        return Stream.concat(Stream.of(this), children().stream().flatMap(Syntax::subtrees));
    }

    /** Replaces every occurrence, so that all uses of a view or CTE keep one definition. */
    default Syntax replace(Syntax old, Syntax replacement) {
        return equals(old)
                ? replacement
                : withChildren(children().stream()
                        .map(child -> child.replace(old, replacement))
                        .toList());
    }

    static <T> List<T> without(List<T> list, int index) {
        List<T> rest = new ArrayList<>(list);
        rest.remove(index);
        return rest;
    }
}
