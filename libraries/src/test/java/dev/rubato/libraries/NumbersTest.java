package dev.rubato.libraries;

import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import javax.money.Monetary;
import javax.money.MonetaryAmount;
import javax.money.MonetaryRounding;
import javax.money.format.MonetaryFormats;
import org.apache.commons.math3.analysis.interpolation.SplineInterpolator;
import org.apache.commons.math3.analysis.polynomials.PolynomialFunction;
import org.apache.commons.math3.analysis.polynomials.PolynomialSplineFunction;
import org.apache.commons.math3.complex.Complex;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.fraction.Fraction;
import org.apache.commons.math3.geometry.euclidean.threed.Vector3D;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.random.MersenneTwister;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.apache.commons.math3.stat.descriptive.SynchronizedSummaryStatistics;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.LinearSolverFactory_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.javamoney.moneta.FastMoney;
import org.joda.money.BigMoney;
import org.joda.money.CurrencyUnit;
import org.joda.money.Money;
import org.joda.money.format.MoneyFormatter;
import org.joda.money.format.MoneyFormatterBuilder;
import org.joda.time.DateTime;
import org.joda.time.DateTimeFieldType;
import org.joda.time.DateTimeZone;
import org.joda.time.Days;
import org.joda.time.LocalDateTime;
import org.joda.time.LocalTime;
import org.joda.time.MutableDateTime;
import org.joda.time.MutablePeriod;
import org.joda.time.Period;
import org.joda.time.PeriodType;
import org.joda.time.YearMonth;
import org.joda.time.chrono.ISOChronology;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.DateTimeFormatterBuilder;
import org.joda.time.format.ISODateTimeFormat;
import org.joda.time.format.PeriodFormat;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.PrecisionModel;
import org.locationtech.jts.geom.prep.PreparedGeometry;
import org.locationtech.jts.geom.prep.PreparedGeometryFactory;
import org.locationtech.jts.index.strtree.STRtree;
import org.locationtech.jts.io.WKTWriter;
import org.threeten.extra.Interval;
import org.threeten.extra.LocalDateRange;
import org.threeten.extra.MutableClock;
import org.threeten.extra.PeriodDuration;
import org.threeten.extra.YearQuarter;

class NumbersTest {
  @TestFactory
  List<DynamicNode> jodaTime() {
    interface Shared {
      DateTimeZone OSLO = DateTimeZone.forID("Europe/Oslo");
      DateTimeFormatter FORMAT =
          DateTimeFormat.forPattern("dd MMM yyyy HH").withLocale(Locale.US).withZone(OSLO);
      DateTime EPOCH = new DateTime(0, OSLO);
    }
    return table(
        gives("formats", "01 Jan 1970 01", _ -> Shared.FORMAT.print(Shared.EPOCH)),
        gives(
            "keeps its chronology",
            true,
            new MutableDateTime(0, DateTimeZone.UTC),
            time -> time.getChronology() == ISOChronology.getInstanceUTC()),
        shares(
            Shared.OSLO,
            Shared.EPOCH.toLocalDate(),
            Shared.EPOCH.toInstant(),
            new LocalTime(1, 2),
            new LocalDateTime(2020, 1, 2, 3, 4),
            new YearMonth(2020, 1),
            Period.days(1),
            Days.ONE,
            org.joda.time.Duration.standardDays(1),
            new org.joda.time.Interval(0, 1),
            PeriodType.days(),
            DateTimeFieldType.year(),
            ISODateTimeFormat.dateTime(),
            PeriodFormat.getDefault()),
        copies(new MutableDateTime(0, Shared.OSLO), new MutablePeriod(1000)),
        neverShares(new DateTimeFormatterBuilder()));
  }

  @TestFactory
  List<DynamicNode> threeTenExtra() {
    return table(
        shares(
            Interval.of(Instant.EPOCH, Duration.ofDays(1)),
            LocalDateRange.ofEmpty(LocalDate.EPOCH),
            YearQuarter.of(2020, 1),
            PeriodDuration.ZERO),
        neverCopies(MutableClock.epochUTC()));
  }

  @TestFactory
  List<DynamicNode> jodaMoney() {
    interface Shared {
      MoneyFormatter FORMAT =
          new MoneyFormatterBuilder().appendCurrencyCode().appendAmount().toFormatter(Locale.US);
    }
    return table(
        gives(
            "formats",
            "EUR2.00",
            Money.parse("EUR 1"),
            price -> Shared.FORMAT.print(price.multipliedBy(2))),
        shares(CurrencyUnit.EUR, Money.parse("EUR 1"), BigMoney.parse("EUR 1.234")),
        neverShares(new MoneyFormatterBuilder()));
  }

  @TestFactory
  List<DynamicNode> javaMoney() {
    interface Shared {
      javax.money.CurrencyUnit EURO = Monetary.getCurrency("EUR");
      MonetaryAmount FEE = org.javamoney.moneta.Money.of(new BigDecimal("1.004"), EURO);
      MonetaryRounding ROUNDING = Monetary.getDefaultRounding();
    }
    return table(
        gives(
            "adds",
            FastMoney.of(3, "EUR"),
            FastMoney.of(2, "EUR"),
            price -> price.add(Shared.FEE.with(Shared.ROUNDING))),
        shares(Shared.EURO, Monetary.getRounding(Shared.EURO), Shared.FEE, FastMoney.of(2, "EUR")),
        neverShares(
            MonetaryFormats.getAmountFormat(Locale.US), Monetary.getDefaultAmountFactory()));
  }

  @TestFactory
  List<DynamicNode> commonsMath() {
    interface Shared {
      NormalDistribution NORMAL = new NormalDistribution();
      PolynomialSplineFunction SPLINE =
          new SplineInterpolator().interpolate(new double[] {0, 1, 2}, new double[] {0, 2, 4});
    }
    return table(
        gives("a distribution", 0.5, _ -> Shared.NORMAL.cumulativeProbability(0)),
        gives("a spline", 1.0, _ -> Shared.SPLINE.value(0.5)),
        gives(
            "statistics",
            2.0,
            new DescriptiveStatistics(new double[] {1, 3}),
            DescriptiveStatistics::getMean),
        shares(
            Complex.I,
            Fraction.ONE_HALF,
            BigFraction.ONE_THIRD,
            Vector3D.PLUS_I,
            new PolynomialFunction(new double[] {1, 2}),
            new FastFourierTransformer(DftNormalization.STANDARD)),
        copies(
            MatrixUtils.createRealIdentityMatrix(2),
            new ArrayRealVector(2),
            new SummaryStatistics()),
        neverShares(new MersenneTwister(1), new Percentile(), new DescriptiveStatistics()),
        shares(new SynchronizedSummaryStatistics()),
        refuses("sample", _ -> Shared.NORMAL.sample()));
  }

  @TestFactory
  List<DynamicNode> jts() {
    interface Shared {
      GeometryFactory FACTORY = new GeometryFactory(new PrecisionModel(), 4326);
      PreparedGeometry ZONE =
          PreparedGeometryFactory.prepare(FACTORY.toGeometry(new Envelope(0, 2, 0, 2)));
    }
    Geometry square = Shared.FACTORY.toGeometry(new Envelope(0, 2, 0, 2));
    return table(
        gives(
            "a prepared geometry",
            true,
            _ -> Shared.ZONE.contains(Shared.FACTORY.createPoint(new Coordinate(1, 1)))),
        gives("a geometry", 4.0, square, Geometry::getArea),
        gives(
            "keeps the precision model's type",
            true,
            square,
            copy -> copy.getPrecisionModel().isFloating()),
        copies(square, new Coordinate(1, 2), new Envelope(0, 1, 0, 1)),
        neverShares(new STRtree(), new WKTWriter()));
  }

  @TestFactory
  List<DynamicNode> ejml() {
    return table(
        gives("a matrix", 2.0, SimpleMatrix.identity(2), matrix -> matrix.mult(matrix).trace()),
        neverShares(
            SimpleMatrix.identity(2), new DMatrixRMaj(2, 2), LinearSolverFactory_DDRM.lu(2)));
  }
}
