package dev.freshet.access;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.SETTING_CONSTRAINT_VIOLATION;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_PROFILE;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.SettingRule;
import dev.freshet.type.Quoting;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The rules on one user's settings, from the weakest to the strongest: profiles for all, then those of roles, then the user's own. */
public record SettingRules(List<SettingRule> rules) {
    /** @param holders are the user and then the user's roles */
    static SettingRules of(Accounts accounts, List<Account> holders) {
        Account user = holders.get(0);
        List<SettingRule> rules = new ArrayList<>();
        accounts.profiles().values().stream()
                .filter(profile -> profile.holders().include(holders))
                .sorted(Comparator.comparing(
                                (SettingsProfile profile) -> !profile.holders().allBut())
                        .thenComparing(profile -> profile.holders().ids().contains(user.id()))
                        .thenComparing(profile -> profile.name() == null)
                        .thenComparing(SettingsProfile::id))
                .forEach(profile -> collect(accounts, profile, new HashSet<>(), rules));
        user.user()
                .settings()
                .forEach((name, value) -> rules.add(new SettingRule(name, false, value, null, null, false)));
        return new SettingRules(rules);
    }

    private static void collect(Accounts accounts, SettingsProfile profile, Set<Long> seen, List<SettingRule> rules) {
        if (!seen.add(profile.id())) {
            return;
        }
        for (SettingRule rule : profile.rules()) {
            if (rule.inherits()) {
                accounts.profile(rule.name()).ifPresent(parent -> collect(accounts, parent, seen, rules));
            } else {
                rules.add(rule);
            }
        }
    }

    /** Fails unless the rules name settings, and values that those take. */
    public static void check(Accounts accounts, List<SettingRule> rules) {
        for (SettingRule rule : rules) {
            if (rule.inherits()) {
                if (accounts.profile(rule.name()).isEmpty()) {
                    throw new QueryException(
                            THERE_IS_NO_PROFILE, "There is no settings profile " + Quoting.backQuoted(rule.name()));
                }
                continue;
            }
            QuerySettings.DEFAULTS.without(List.of(rule.name()));
            if (rule.value() != null) {
                QuerySettings.GROUP.of(Map.of(rule.name(), rule.value()));
            }
            if (Stream.of(rule.min(), rule.max())
                    .anyMatch(bound -> bound != null && number(bound).isEmpty())) {
                throw new QueryException(
                        BAD_ARGUMENTS, "MIN and MAX of the setting " + rule.name() + " must be numbers");
            }
        }
    }

    /** What a new session starts with. */
    public Map<String, String> values() {
        Map<String, String> values = new LinkedHashMap<>();
        rules.forEach(rule -> Optional.ofNullable(rule.value()).ifPresent(value -> values.put(rule.name(), value)));
        return values;
    }

    /** Fails if a change breaks a bound. The value that the rules give themselves is always allowed. */
    public void requireAllowed(Map<String, String> changes) {
        for (SettingRule rule : rules) {
            String value = changes.get(rule.name());
            if (value == null || rule.onlySets() || isUsual(rule.name(), value)) {
                continue;
            }
            if (rule.fixed()) {
                throw violation(rule, "be changed");
            }
            Optional<BigDecimal> number = number(value);
            if (rule.min() != null
                    && number.filter(given -> given.compareTo(new BigDecimal(rule.min())) >= 0)
                            .isEmpty()) {
                throw violation(rule, "be less than " + rule.min());
            }
            // For a limit, 0 means that there is none.
            if (rule.max() != null
                    && number.filter(given -> given.compareTo(new BigDecimal(rule.max())) <= 0
                                    && (given.signum() != 0 || !rule.name().startsWith("max_")))
                            .isEmpty()) {
                throw violation(rule, "be greater than " + rule.max());
            }
        }
    }

    private boolean isUsual(String name, String value) {
        String usual = values().get(name);
        return usual != null
                && (usual.equals(value)
                        || number(usual)
                                .filter(own -> number(value)
                                        .filter(given -> given.compareTo(own) == 0)
                                        .isPresent())
                                .isPresent());
    }

    private static Optional<BigDecimal> number(String text) {
        String digits = text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
        return Optional.of(digits)
                .filter(each -> each.matches("-?\\d{1,30}(\\.\\d*)?"))
                .map(BigDecimal::new);
    }

    private static QueryException violation(SettingRule rule, String what) {
        return new QueryException(
                SETTING_CONSTRAINT_VIOLATION, "Setting %s should not %s".formatted(rule.name(), what));
    }
}
