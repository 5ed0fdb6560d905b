package dev.freshet.advice;

import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.query.Queries;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Activities;
import dev.freshet.system.LoggedSelect;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out from the query log which views are worth making. */
public record Advisor(Queries queries, Activities activities) {
    /** A view of the table alone serves more queries than one with joins, and is cheaper to keep, so its reads may be so much slower. */
    private static final double WORTH_OF_NO_JOIN = 1.5;

    /** The advice that the reader may see, from the runs since some moment, best first. */
    public List<Advice> advise(Snapshot snapshot, Authority reader, Instant since) {
        Study study = new Study(snapshot, reader);
        Proofs proofs = new Proofs(study, queries.compiler());
        List<LoggedSelect> log = activities.selects().stream()
                .filter(run -> !run.start().isBefore(since))
                .toList();
        List<Advice> advice = new ArrayList<>();
        List<List<Demand>> choices = new ArrayList<>();
        for (Shape shape : Shape.of(log, study)) {
            List<Shape.Variant> variants = shape.variants(study);
            if (!variants.isEmpty()) {
                study.attempt(() -> choices(shape, variants, study, proofs)).ifPresent(choices::addAll);
                study.attempt(() -> FirstRows.of(shape, variants.get(0), study, proofs))
                        .ifPresent(found -> found.ifPresent(advice::add));
            }
        }
        // One table's samples are let go before the next one's are taken.
        choices.stream()
                .filter(choice -> !choice.isEmpty())
                .collect(Collectors.groupingBy(
                        choice -> choice.get(0).source().table().id()))
                .values()
                .forEach(ofTable ->
                        candidates(ofTable, study, proofs).forEach(candidate -> advice.add(advice(candidate, study))));
        Set<QualifiedName> names = new HashSet<>();
        return advice.stream()
                .filter(each -> each.benefitMillis() > 0
                        && snapshot.schema().find(each.name()).isEmpty())
                .sorted(Comparator.comparingDouble(Advice::benefitMillis).reversed())
                .filter(each -> names.add(each.name()))
                .toList();
    }

    /** For each block that no view serves yet, what it would ask of a view on its table alone, and of one with its joins. */
    private static List<List<Demand>> choices(Shape shape, List<Shape.Variant> variants, Study study, Proofs proofs) {
        List<List<QueryPart>> blocks =
                variants.stream().map(each -> QueryPart.of(each, study)).toList();
        List<QueryPart> first = blocks.get(0);
        if (blocks.stream().anyMatch(each -> each.size() != first.size())) {
            return List.of();
        }
        double allRows = first.stream()
                .mapToDouble(block -> (double) study.rows(block.table()))
                .sum();
        List<List<Demand>> choices = new ArrayList<>();
        for (int i = 0; i < first.size(); i++) {
            int place = i;
            List<QueryPart> same = blocks.stream().map(each -> each.get(place)).toList();
            QueryPart block = first.get(i);
            double millis = shape.millis() * (double) study.rows(block.table()) / allRows;
            if (!proofs.areServedAlready(same.stream().map(QueryPart::probe).toList(), block.table())) {
                choices.add((block.spine().steps().isEmpty() ? Stream.of(false) : Stream.of(false, true))
                        .flatMap(hasJoins ->
                                ExpressionWriter.all(same.stream().map(each -> Reading.of(each, study, hasJoins)))
                                        .stream())
                        .filter(readings -> readings.stream()
                                        .map(Reading::source)
                                        .distinct()
                                        .count()
                                == 1)
                        .flatMap(readings -> LiftLiterals.of(shape, readings, millis, study.state()).stream())
                        .toList());
            }
        }
        return choices;
    }

    private static List<Candidate> candidates(List<List<Demand>> choices, Study study, Proofs proofs) {
        Map<Source, Sample> samples = new HashMap<>();
        choices.stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(Demand::source))
                .forEach((source, demands) -> samples.put(source, Sample.of(source, demands, study)));
        Map<Source, List<Candidate>> singles = new LinkedHashMap<>();
        for (List<Demand> choice : choices) {
            choice.stream()
                    .map(demand -> new Candidate(List.of(demand), requireNonNull(samples.get(demand.source()))))
                    .filter(candidate -> candidate.rows()
                            <= Candidate.MAX_SHARE
                                    * (double) study.rows(candidate.source().table()))
                    .filter(proofs::serves)
                    .min(Comparator.comparingDouble(candidate -> candidate.slowness()
                            + (candidate.source().tables().size() > 1 ? Math.log(WORTH_OF_NO_JOIN) : 0)))
                    .map(candidate -> MergeCandidates.generalized(
                            candidate, study.rows(candidate.source().table()), proofs::serves))
                    .ifPresent(candidate -> singles.computeIfAbsent(candidate.source(), source -> new ArrayList<>())
                            .add(candidate));
        }
        // The order of the log's times must not decide between equal merges, or the advice would change from read to
        // read.
        return singles.values().stream()
                .map(candidates -> candidates.stream()
                        .sorted(Comparator.comparing(ViewText::query))
                        .toList())
                .flatMap(candidates -> MergeCandidates.of(candidates, study, proofs::serves).stream())
                .toList();
    }

    private static Advice advice(Candidate candidate, Study study) {
        String query = ViewText.query(candidate);
        long tableRows = study.rows(candidate.source().table());
        Set<Shape> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Shape> shapes = candidate.demands().stream()
                .map(Demand::shape)
                .filter(seen::add)
                .sorted(Comparator.comparingDouble(Shape::millis).reversed())
                .toList();
        int stages = 1
                + (int) candidate.measures().stream()
                        .filter(each -> !each.distinct().isEmpty())
                        .count();
        return new Advice(
                ViewText.name(candidate, query),
                query,
                candidate.source().tables(),
                shapes.stream().map(Shape::example).toList(),
                shapes.stream().mapToLong(shape -> shape.runs().size()).sum(),
                shapes.stream().mapToDouble(Shape::millis).sum(),
                candidate.demands().stream()
                        .mapToDouble(demand -> Payoff.saving(
                                demand.millis(),
                                demand.shape().runs().size(),
                                candidate.readRows(demand),
                                candidate.readTime(demand),
                                tableRows))
                        .sum(),
                Payoff.upkeep(
                        shapes,
                        candidate.source().tables(),
                        stages,
                        candidate.measures().stream().allMatch(Measure::subtracts),
                        candidate.fitsMemory(),
                        study),
                Math.round(candidate.rows()),
                tableRows);
    }
}
