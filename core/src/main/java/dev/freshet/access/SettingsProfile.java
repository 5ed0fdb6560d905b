package dev.freshet.access;

import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.Set;
import dev.freshet.sql.tree.SettingRule;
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
