package testlab.dataspace;

import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtNewMethod;
import javassist.NotFoundException;
import javassist.expr.ExprEditor;
import javassist.expr.MethodCall;
import org.eclipse.edc.boot.system.runtime.BaseRuntime;
import org.eclipse.edc.participantcontext.single.spi.SingleParticipantContextSupplier;
import org.eclipse.edc.participantcontext.spi.types.ParticipantContext;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;

/** Starts Eclipse EDC 0.15 with the extensions of Tractus-X EDC 0.10, and first fits five of their classes to it. */
public final class SaturnRuntime {
    private static final String TRACTUS_X = "org.eclipse.tractusx.edc.";

    /** The one participant that this connector acts for. The changed calls read it. */
    public static volatile ParticipantContext participant;

    public static void main(String[] arguments) throws Exception {
        // These two services now take the participant as their first argument.
        var forParticipant = "testlab.dataspace.SaturnRuntime.participant, $1";
        replaceCalls("api.edr.BaseEdrCacheApiController", "ContractNegotiationService.initiateNegotiation",
                "$_ = $0.initiateNegotiation(" + forParticipant + ");");
        replaceCalls("callback.ContractNegotiationCallback", "TransferProcessService.initiateTransfer",
                "$_ = $0.initiateTransfer(" + forParticipant + ");");
        // These two implement a method whose signature has changed.
        wrapMethod("callback.InProcessCallbackMessageDispatcher", "dispatch", """
                public java.util.concurrent.CompletableFuture dispatch(String participant, Class type,
                        org.eclipse.edc.spi.types.domain.message.RemoteMessage message) {
                    return wrapped(type, message);
                }""");
        wrapMethod("dataplane.tokenrefresh.core.DataPlaneTokenRefreshServiceImpl", "revoke", """
                public org.eclipse.edc.spi.result.ServiceResult revoke(String transfer, String reason) {
                    return org.eclipse.edc.spi.result.ServiceResult.from(wrapped(transfer, reason));
                }""");
        // It would give `cx-policy` jupiter's meaning in every protocol. ProtocolsExtension sets the prefixes.
        replaceCalls("jsonld.JsonLdExtension", "JsonLd.registerNamespace", ";");
        BaseRuntime.main(arguments);
    }

    /** Loads a class with `code` in place of each call of `method`. */
    private static void replaceCalls(String name, String method, String code)
            throws CannotCompileException, NotFoundException {
        var type = ClassPool.getDefault().get(TRACTUS_X + name);
        type.instrument(new ExprEditor() {
            @Override
            public void edit(MethodCall call) throws CannotCompileException {
                if ((call.getClassName() + "." + call.getMethodName()).endsWith(method)) {
                    call.replace(code);
                }
            }
        });
        type.toClass();
    }

    /** Loads a class with `code` in place of `method`, which that code can call as `wrapped`. */
    private static void wrapMethod(String name, String method, String code)
            throws CannotCompileException, NotFoundException {
        var type = ClassPool.getDefault().get(TRACTUS_X + name);
        type.getDeclaredMethod(method).setName("wrapped");
        type.addMethod(CtNewMethod.make(code, type));
        type.toClass();
    }

    /** Learns the participant from the connector. */
    public static class Participant implements ServiceExtension {
        @Inject
        private SingleParticipantContextSupplier supplier;

        @Override
        public void initialize(ServiceExtensionContext context) {
            participant = supplier.get().getContent();
        }
    }
}
