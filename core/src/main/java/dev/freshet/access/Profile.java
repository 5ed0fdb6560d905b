package dev.freshet.access;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a user has and a role has not. The components' names are the stored format.
 *
 * @param credentials has the newest last
 * @param hosts are ANY, LOCAL and networks
 * @param roles are those that count of the granted ones, or with {@code allRolesBut} those that do not
 * @param database is that of a new session, or empty
 */
public record Profile(
        List<Credential> credentials,
        List<String> hosts,
        Set<Long> roles,
        boolean allRolesBut,
        String database,
        Map<String, String> settings) {
    public static final Profile NEW = new Profile(
            List.of(new Credential(0, false, null, 0, 0, null)), List.of("ANY"), Set.of(), true, "", Map.of());

    public Profile with(List<Credential> others) {
        return new Profile(others, hosts, roles, allRolesBut, database, settings);
    }

    public Profile withSettings(Map<String, String> others) {
        return new Profile(credentials, hosts, roles, allRolesBut, database, others);
    }

    /** The profile with just these roles counting. */
    Profile withRoles(Set<Long> chosen) {
        return new Profile(credentials, hosts, chosen, false, database, settings);
    }

    public List<Credential> tokens() {
        return credentials.stream().filter(Credential::token).toList();
    }

    public boolean needsPassword() {
        return credentials.stream().allMatch(each -> each.secret() != null);
    }
}
