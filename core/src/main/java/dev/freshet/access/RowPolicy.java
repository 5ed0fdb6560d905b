package dev.freshet.access;

import static java.util.stream.Collectors.joining;

import dev.freshet.sql.tree.Place;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A condition on the rows that some users see of a table, or of all tables in a database. The components' names are the stored format.
 *
 * @param condition is SQL, or null if the policy has none yet
 * @param restrictive says that a row must pass it. Of the other policies, a row must pass one
 */
public record RowPolicy(
        long id, String name, Place place, @Nullable String condition, boolean restrictive, Holders holders) {
    /** The name together with the table, which is what must be unique. */
    public String title() {
        return Quoting.identifier(name) + " ON " + place;
    }

    /**
     * The condition on the table's rows for a user, if any policy applies. SET ROLE can choose among permissive policies, but it escapes none.
     *
     * @param active are the user and the roles that count now, and {@code usual} are those that count by default
     */
    static Optional<String> filter(Collection<RowPolicy> all, Place table, List<Account> active, List<Account> usual) {
        List<RowPolicy> relevant = all.stream()
                .filter(each -> each.condition != null && each.place.contains(table))
                .sorted(Comparator.comparing(RowPolicy::id))
                .toList();
        Function<List<Account>, String> permitted = accounts -> relevant.stream()
                .filter(each -> !each.restrictive && each.holders.include(accounts))
                .map(each -> "(" + each.condition + ")")
                .collect(joining(" OR "));
        String any = permitted.apply(active).isEmpty() ? permitted.apply(usual) : permitted.apply(active);
        String whole = Stream.concat(
                        Stream.of(any).filter(text -> !text.isEmpty()),
                        relevant.stream()
                                .filter(each -> each.restrictive
                                        && (each.holders.include(active) || each.holders.include(usual)))
                                .map(each -> String.valueOf(each.condition)))
                .map(text -> "(" + text + ")")
                .collect(joining(" AND "));
        return Optional.of(whole).filter(text -> !text.isEmpty());
    }
}
