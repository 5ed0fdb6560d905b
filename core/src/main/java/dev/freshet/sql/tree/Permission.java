package dev.freshet.sql.tree;

import java.util.Set;

/** {@code privilege ON place}. */
public record Permission(Privilege privilege, Place place) {
    public Permission in(String database) {
        return new Permission(privilege, place.in(database));
    }

    public Set<Privilege> parts() {
        return privilege.parts(place.level());
    }

    @Override
    public String toString() {
        return place.qualify(privilege) + " ON " + place;
    }
}
