package dev.freshet.statement.account;

import static dev.freshet.error.ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_PROFILE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROW_POLICY;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Accounts;
import dev.freshet.access.Holders;
import dev.freshet.access.RowPolicy;
import dev.freshet.access.SettingRules;
import dev.freshet.access.SettingsProfile;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.LookupAnalyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SettingRule;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.UserOptions;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP of row policies and settings profiles. */
public record PolicyHandler(Caller caller, QueryPlanner planner) {
    public void definePolicy(Statement.DefinePolicy define) {
        String condition = define.condition() == null ? null : SqlText.of(define.condition());
        AccountChanges.commit(caller, write -> {
            define.names().forEach(name -> check(write, name.place().in(caller.database()), define.condition()));
            List<Long> ids = define.names().stream().map(name -> write.newId()).toList();
            return before -> {
                Accounts accounts = before;
                for (int i = 0; i < ids.size(); i++) {
                    Statement.PolicyName name = define.names().get(i);
                    RowPolicy blank = new RowPolicy(
                            ids.get(i), name.name(), name.place().in(caller.database()), null, false, Holders.NONE);
                    Optional<RowPolicy> old = accounts.policy(blank.name(), blank.place());
                    RowPolicy base = base(define.mode(), old, blank, UNKNOWN_ROW_POLICY, "row policy " + blank.title())
                            .orElse(null);
                    if (base != null) {
                        RowPolicy changed = new RowPolicy(
                                old.orElse(blank).id(),
                                Objects.requireNonNullElse(define.newName(), base.name()),
                                base.place(),
                                condition == null ? base.condition() : condition,
                                Objects.requireNonNullElse(define.restrictive(), base.restrictive()),
                                holders(accounts, define.holders(), base.holders()));
                        if (accounts.policy(changed.name(), changed.place())
                                .filter(other -> other.id() != changed.id())
                                .isPresent()) {
                            throw new QueryException(
                                    ACCESS_ENTITY_ALREADY_EXISTS, "There already is a row policy " + changed.title());
                        }
                        accounts = accounts.withPolicy(changed.id(), changed);
                    }
                }
                return accounts;
            };
        });
    }

    /** A condition runs unchecked, so its author must be allowed whatever its subqueries read. The table may come later. */
    private void check(Write write, Place place, @Nullable Expr condition) {
        if (condition == null) {
            return;
        }
        if (!caller.authority().has(Privilege.SELECT, Place.EVERYWHERE)
                && Syntax.parts(condition).anyMatch(PolicyHandler::readsRows)) {
            caller.authority().require(Privilege.SELECT, Place.EVERYWHERE);
        }
        String table = place.table();
        QualifiedName name = table == null ? null : new QualifiedName(requireNonNull(place.database()), table);
        if (name != null
                && write.schema().find(name).orElse(null) instanceof TableDefinition stored
                && !stored.isExternal()) {
            Analyzer analyzer = planner.describer(write).forPolicyOn(name);
            analyzer.condition(condition, analyzer.scope(stored, stored.scan()));
        }
    }

    private static boolean readsRows(Expr part) {
        return part instanceof Expr.Subquery
                || (part instanceof Expr.Call call
                        && (LookupAnalyzer.handles(call.name())
                                || (Analyzer.isMembership(call.name())
                                        && call.arguments().stream()
                                                .skip(1)
                                                .anyMatch(set ->
                                                        !(set instanceof Expr.Literal || set instanceof Expr.Call)))));
    }

    public void dropPolicies(Statement.DropPolicies drop) {
        AccountChanges.commit(caller, write -> before -> {
            Accounts accounts = before;
            for (Statement.PolicyName name : drop.names()) {
                Optional<RowPolicy> found =
                        accounts.policy(name.name(), name.place().in(caller.database()));
                if (found.isPresent()) {
                    accounts = accounts.withPolicy(found.get().id(), null);
                } else if (!drop.ifExists()) {
                    throw new QueryException(
                            UNKNOWN_ROW_POLICY,
                            "There is no row policy %s ON %s"
                                    .formatted(
                                            Quoting.identifier(name.name()),
                                            name.place().in(caller.database())));
                }
            }
            return accounts;
        });
    }

    public void defineProfile(Statement.DefineProfile define) {
        AccountChanges.commit(caller, write -> {
            List<Long> ids = define.names().stream().map(name -> write.newId()).toList();
            return before -> {
                Accounts accounts = before;
                for (int i = 0; i < ids.size(); i++) {
                    String name = define.names().get(i);
                    SettingsProfile blank = new SettingsProfile(ids.get(i), name, List.of(), Holders.NONE);
                    Optional<SettingsProfile> old = accounts.profile(name);
                    SettingsProfile base = base(
                                    define.mode(),
                                    old,
                                    blank,
                                    THERE_IS_NO_PROFILE,
                                    "settings profile " + Quoting.backQuoted(name))
                            .orElse(null);
                    if (base != null) {
                        List<SettingRule> rules = Objects.requireNonNullElse(define.rules(), base.rules());
                        SettingRules.check(accounts, rules);
                        long id = old.orElse(blank).id();
                        accounts = accounts.withProfile(
                                id,
                                new SettingsProfile(
                                        id, name, rules, holders(accounts, define.holders(), base.holders())));
                    }
                }
                return accounts;
            };
        });
    }

    public void dropProfiles(Statement.DropProfiles drop) {
        AccountChanges.commit(caller, write -> before -> {
            Accounts accounts = before;
            for (String name : drop.names()) {
                Optional<SettingsProfile> found = accounts.profile(name);
                if (found.isPresent()) {
                    accounts = accounts.withProfile(found.get().id(), null);
                } else if (!drop.ifExists()) {
                    throw new QueryException(
                            THERE_IS_NO_PROFILE, "There is no settings profile " + Quoting.backQuoted(name));
                }
            }
            return accounts;
        });
    }

    /** What the statement's clauses change, or nothing if it is to do nothing. */
    private static <T> Optional<T> base(
            Statement.Defining mode, Optional<T> old, T blank, ErrorCode ifMissing, String title) {
        if (mode == Statement.Defining.ALTER && old.isEmpty()) {
            throw new QueryException(ifMissing, "There is no " + title);
        } else if (mode == Statement.Defining.FAIL && old.isPresent()) {
            throw new QueryException(ACCESS_ENTITY_ALREADY_EXISTS, "There already is a " + title);
        }
        return mode.alters()
                ? old
                : Optional.of(blank).filter(any -> old.isEmpty() || mode == Statement.Defining.REPLACE);
    }

    private Holders holders(Accounts accounts, UserOptions.@Nullable Names names, Holders old) {
        return names == null
                ? old
                : new Holders(
                        AccountChanges.ids(caller, accounts, Accounts.Kind.EITHER, names.names()), names.allBut());
    }
}
