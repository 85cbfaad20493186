package testlab.dataspace;

import jakarta.json.JsonString;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.edc.participant.spi.ParticipantAgent;
import org.eclipse.edc.participant.spi.ParticipantAgentPolicyContext;
import org.eclipse.edc.policy.engine.spi.PolicyEngine;
import org.eclipse.edc.policy.engine.spi.RuleBindingRegistry;
import org.eclipse.edc.policy.model.Permission;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;

/** Decides four constraints of the 2025/9 namespace, which the Tractus-X extensions of 0.10 do not know. */
public class PolicyExtension implements ServiceExtension {
    static final String NAMESPACE = "https://w3id.org/catenax/2025/9/policy/";
    private static final List<String> SCOPES = List.of("catalog", "contract.negotiation", "transfer.process");

    @Inject
    private PolicyEngine engine;

    @Inject
    private RuleBindingRegistry bindings;

    @Override
    public void initialize(ServiceExtensionContext context) {
        bind("access");
        compare("Membership", member -> "active");
        compare("FrameworkAgreement", member -> "DataExchangeGovernance:1.0");
        compare("BusinessPartnerNumber", member -> member.getClaims().get("bpn"));
        // A purpose is a promise, which a connector cannot check.
        engine.registerFunction(ParticipantAgentPolicyContext.class, Permission.class, bind("UsagePurpose"),
                (operator, purposes, rule, request) -> true);
    }

    private String bind(String term) {
        SCOPES.forEach(scope -> bindings.bind(NAMESPACE + term, scope));
        return NAMESPACE + term;
    }

    private void compare(String term, Function<ParticipantAgent, Object> fact) {
        engine.registerFunction(ParticipantAgentPolicyContext.class, Permission.class, bind(term),
                (operator, operand, rule, request) -> {
                    var listed = texts(operand).anyMatch(fact.apply(request.participantAgent())::equals);
                    return switch (operator) {
                        case EQ, IS_ANY_OF -> listed;
                        case NEQ, IS_NONE_OF -> !listed;
                        default -> false;
                    };
                });
    }

    /** The connector hands over one value as text, and several as expanded JSON-LD. */
    private static Stream<String> texts(Object operand) {
        if (operand instanceof List<?> list) {
            return list.stream().flatMap(PolicyExtension::texts);
        }
        if (operand instanceof Map<?, ?> literal) {
            return texts(literal.get("@value"));
        }
        return Stream.of(operand instanceof JsonString text ? text.getString() : String.valueOf(operand));
    }
}
