package dev.rubato.jmh.report;

import dev.rubato.jmh.Post;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Some work, done by Rubato and by its peers. A ratio is the best peer's time over Rubato's. */
final class Row {
  /** A peer that takes longer than the best by more than this is not run at ten times the size. */
  private static final double CONTENDER = 1.25;

  record Peer(String name, Cell cell) {}

  final String label;

  /** The names by which it can be run without the other rows. */
  final List<String> sections;

  final Cell own;
  private final List<Peer> peers = new ArrayList<>();

  /** JMH's options at ten times the size, where calls are long, or null if it has one size. */
  private String tenfoldOptions = "-i 3 -r 400ms";

  private boolean copies;

  Row(String sections, String label, Cell own) {
    this.sections = List.of(sections.split(" "));
    this.label = label;
    this.own = own;
  }

  Row against(String name, Cell cell) {
    peers.add(new Peer(name, cell));
    return this;
  }

  /** Repeats Rubato's side with copied messages. */
  Row alsoCopied() {
    copies = true;
    return this;
  }

  Row tenfoldWith(String options) {
    tenfoldOptions = options;
    return this;
  }

  Row atOneSize() {
    return tenfoldWith(null);
  }

  boolean hasTenfold() {
    return tenfoldOptions != null;
  }

  boolean hasCopied() {
    return copies;
  }

  List<Cell> usualCells() {
    return Stream.concat(Stream.of(own), peers.stream().map(Peer::cell)).toList();
  }

  /** What is left to measure, given the figures of the usual cells. */
  List<Cell> furtherCells(Results results) {
    List<Cell> cells = new ArrayList<>();
    if (copies) {
      cells.add(copied());
    }
    if (hasTenfold()) {
      cells.add(tenfold(own));
      contenders(results).forEach(peer -> cells.add(peer.cell()));
    }
    return cells;
  }

  Optional<Peer> best(Results results) {
    return best(peers, results);
  }

  /** None unless all were measured, since the one that is missing may be the best. */
  private static Optional<Peer> best(List<Peer> peers, Results results) {
    return peers.stream().allMatch(peer -> results.of(peer.cell()).isPresent())
        ? peers.stream().min(Comparator.comparingDouble(peer -> wall(peer, results)))
        : Optional.empty();
  }

  Optional<Double> ratio(Results results) {
    return ratio(peers, own, results);
  }

  Optional<Double> tenfoldRatio(Results results) {
    return ratio(contenders(results), tenfold(own), results);
  }

  Optional<Double> copiedRatio(Results results) {
    return ratio(peers, copied(), results);
  }

  private static Optional<Double> ratio(List<Peer> peers, Cell own, Results results) {
    return best(peers, results)
        .flatMap(best -> results.of(own).map(figure -> wall(best, results) / figure.wall()));
  }

  /** The best peer and those close to it, at ten times the size. */
  private List<Peer> contenders(Results results) {
    return best(results).stream()
        .flatMap(
            best -> peers.stream().filter(p -> wall(p, results) <= CONTENDER * wall(best, results)))
        .map(peer -> new Peer(peer.name(), tenfold(peer.cell())))
        .toList();
  }

  private static double wall(Peer peer, Results results) {
    return results.of(peer.cell()).orElseThrow().wall();
  }

  private Cell tenfold(Cell cell) {
    return cell.tenfold().with(tenfoldOptions);
  }

  private Cell copied() {
    return own.with("post", Post.COPIED);
  }
}
