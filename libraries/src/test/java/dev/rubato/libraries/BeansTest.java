package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.Key;
import com.google.inject.TypeLiteral;
import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Invoice;
import dev.rubato.libraries.Fixtures.Person;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.constraints.Min;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.mapstruct.Mapper;
import org.mapstruct.factory.Mappers;
import org.modelmapper.ModelMapper;

class BeansTest {
  record Adult(@Min(18) int age) {}

  record Booking(@ThisYear String when) {}

  @Retention(RetentionPolicy.RUNTIME)
  @Constraint(validatedBy = YearValidator.class)
  @interface ThisYear {
    String message() default "";

    Class<?>[] groups() default {};

    Class<? extends Payload>[] payload() default {};
  }

  public static final class YearValidator implements ConstraintValidator<ThisYear, String> {
    @Override
    public boolean isValid(String text, ConstraintValidatorContext context) {
      return text.equals(year());
    }
  }

  @TestFactory
  List<DynamicNode> hibernateValidator() {
    interface Shared {
      ValidatorFactory FACTORY = Validation.buildDefaultValidatorFactory();
      Validator VALIDATOR = FACTORY.getValidator();
    }
    return table(
        gives("validates", 1, new Adult(3), bean -> Shared.VALIDATOR.validate(bean).size()),
        gives(
            "makes a validator",
            0,
            _ -> Shared.FACTORY.getValidator().validate(new Adult(36)).size()),
        refuses(FORMATTER, new Booking("a"), bean -> Shared.VALIDATOR.validate(bean).size()));
  }

  @Mapper
  interface Customers {
    Customers INSTANCE = Mappers.getMapper(Customers.class);

    Customer from(Person person);

    Customer from(Invoice invoice);
  }

  @TestFactory
  List<DynamicNode> mapStruct() {
    return table(
        gives("maps", "Alan", _ -> Customers.INSTANCE.from(new Person(41, "Alan")).getName()),
        refuses(FORMATTER, _ -> Customers.INSTANCE.from(new Invoice()).getName()));
  }

  @TestFactory
  List<DynamicNode> modelMapper() {
    interface Shared {
      ModelMapper MAPPER = new ModelMapper();
    }
    return table(
        gives(
            "maps",
            "Alan",
            _ -> Shared.MAPPER.map(Map.of("name", "Alan"), Customer.class).getName()),
        refuses(
            "getConfiguration",
            _ -> Shared.MAPPER.getConfiguration().setSkipNullEnabled(true).isSkipNullEnabled()),
        refuses(
            FORMATTER, new Invoice(), bean -> Shared.MAPPER.map(bean, Customer.class).getName()));
  }

  @Singleton
  static final class Rates {
    int percent() {
      return 25;
    }
  }

  static final class Taxes {
    @Inject Rates rates;

    int on(int price) {
      return price * rates.percent() / 100;
    }
  }

  @TestFactory
  List<DynamicNode> guice() {
    Injector injector = Guice.createInjector();
    Taxes taxes = injector.getInstance(Taxes.class);
    return table(
        gives("an injected bean", 25, _ -> taxes.on(100)),
        shares(Key.get(String.class), new TypeLiteral<List<String>>() {}),
        neverCopies(injector));
  }
}
