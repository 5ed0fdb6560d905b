package dev.freshet.access;

import dev.freshet.sql.tree.SettingRule;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Settings and their bounds, for some users. The components' names are the stored format.
 *
 * @param name is null for the rules that a user or a role has of its own, which then have that account's id
 */
public record SettingsProfile(long id, @Nullable String name, List<SettingRule> rules, Holders holders) {
    public static SettingsProfile ownedBy(Account account, List<SettingRule> rules) {
        return new SettingsProfile(account.id(), null, rules, new Holders(Set.of(account.id()), false));
    }
}
