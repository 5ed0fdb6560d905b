package dev.freshet.access;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of permissions. Each place has what the one around it has, unless it has an entry. */
public final class Rights {
    /** One GRANT, or a REVOKE that cuts a place out of a wider one. The components' names are the stored format. */
    public record Step(boolean grants, List<Privilege> privileges, Place place) {
        @Override
        public String toString() {
            return privileges.stream().map(place::qualify).collect(joining(", ")) + " ON " + place;
        }
    }

    /** Each place comes after those that contain it. */
    private static final Comparator<Place> ORDER = Comparator.<Place, @Nullable String>comparing(
                    Place::database, Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(Place::table, Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(Place::column, Comparator.nullsFirst(Comparator.naturalOrder()));

    public static final Rights NONE = new Rights(new TreeMap<>(ORDER));
    public static final Rights ALL = of(List.of(new Permission(Privilege.ALL, Place.EVERYWHERE)));

    private final SortedMap<Place, Set<Privilege>> held;

    private Rights(SortedMap<Place, Set<Privilege>> held) {
        this.held = held;
    }

    public static Rights of(List<Permission> permissions) {
        return NONE.with(permissions, true);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Rights after(List<Step> steps) {
        Rights rights = NONE;
        for (Step step : steps) {
            rights = rights.with(
                    step.privileges.stream()
                            .map(privilege -> new Permission(privilege, step.place))
                            .toList(),
                    step.grants);
        }
        return rights;
    }

    private Set<Privilege> at(Place place) {
        Set<Privilege> own = held.get(place);
        return own != null ? own : place.equals(Place.EVERYWHERE) ? Set.of() : at(place.parent());
    }

    public Rights with(List<Permission> permissions, boolean granted) {
        Rights changed = new Rights(new TreeMap<>(held));
        for (Permission permission : permissions) {
            changed.held.put(permission.place(), changed.at(permission.place()));
            changed.held.replaceAll((place, old) -> permission.place().contains(place)
                    ? merged(old, permission.parts(), granted ? Set::addAll : Set::removeAll)
                    : old);
        }
        return changed;
    }

    private static Set<Privilege> merged(
            Set<Privilege> one, Set<Privilege> other, BiConsumer<Set<Privilege>, Set<Privilege>> change) {
        Set<Privilege> result = EnumSet.noneOf(Privilege.class);
        result.addAll(one);
        change.accept(result, other);
        return result;
    }

    public Rights union(Rights other) {
        return combined(other, Set::addAll);
    }

    public Rights intersection(Rights other) {
        return combined(other, Set::retainAll);
    }

    public Rights minus(Rights other) {
        return combined(other, Set::removeAll);
    }

    private Rights combined(Rights other, BiConsumer<Set<Privilege>, Set<Privilege>> change) {
        SortedMap<Place, Set<Privilege>> both = new TreeMap<>(ORDER);
        Stream.concat(held.keySet().stream(), other.held.keySet().stream())
                .forEach(place -> both.put(place, merged(at(place), other.at(place), change)));
        return new Rights(both);
    }

    private Stream<Place> within(Place place) {
        // The places inside this one follow it directly.
        return Stream.concat(
                Stream.of(place), held.tailMap(place).keySet().stream().takeWhile(place::contains));
    }

    /** Whether it holds throughout the place. */
    public boolean has(Permission permission) {
        Set<Privilege> parts = permission.parts();
        return within(permission.place()).allMatch(place -> at(place).containsAll(parts));
    }

    /** Whether the privilege is held on some part of the place. */
    boolean hasSomewhere(Privilege privilege, Place place) {
        return within(place).anyMatch(part -> at(part).contains(privilege));
    }

    /** Whether anything but the given privilege is held on some part of a database, or on a table. */
    boolean hasAny(Place place, @Nullable Privilege besides) {
        return within(place)
                .anyMatch(part -> Privilege.ALL.parts(part.level()).stream()
                        .anyMatch(single -> single != besides && at(part).contains(single)));
    }

    /** The fewest statements that make these rights. They name groups where they can, which later privileges will join. */
    @JsonValue
    public List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        held.forEach((place, own) -> {
            Set<Privilege> inherited = place.equals(Place.EVERYWHERE) ? Set.of() : at(place.parent());
            steps.add(new Step(
                    true, Privilege.ALL.summarize(merged(own, inherited, Set::removeAll), place.level()), place));
            steps.add(new Step(
                    false, Privilege.ALL.summarize(merged(inherited, own, Set::removeAll), place.level()), place));
        });
        return steps.stream().filter(step -> !step.privileges.isEmpty()).toList();
    }

    /** The rights as the clause GRANTS lists them. */
    @Override
    public String toString() {
        return steps().isEmpty()
                ? "USAGE ON *.*"
                : steps().stream()
                        .map(step -> (step.grants ? "" : "but not ") + step)
                        .collect(joining(", "));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Rights rights && steps().equals(rights.steps()));
    }

    @Override
    public int hashCode() {
        return steps().hashCode();
    }
}
