package testlab.dataspace;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Clock;
import org.eclipse.edc.connector.controlplane.contract.spi.negotiation.store.ContractNegotiationStore;
import org.eclipse.edc.connector.controlplane.defaults.storage.contractnegotiation.InMemoryContractNegotiationStore;
import org.eclipse.edc.connector.controlplane.defaults.storage.transferprocess.InMemoryTransferProcessStore;
import org.eclipse.edc.connector.controlplane.transfer.spi.store.TransferProcessStore;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.runtime.metamodel.annotation.Provider;
import org.eclipse.edc.spi.query.CriterionOperatorRegistry;
import org.eclipse.edc.spi.system.ServiceExtension;

/**
 * Lets one thread at a time into the connector's own in-memory stores. They save without their lock, so a state machine
 * can pick up a state that has just been left, and a negotiation or transfer then hangs.
 */
public class LockedStoresExtension implements ServiceExtension {
    @Inject
    private Clock clock;

    @Inject
    private CriterionOperatorRegistry operators;

    @Provider
    public ContractNegotiationStore negotiations() {
        return locked(ContractNegotiationStore.class, new InMemoryContractNegotiationStore(clock, operators));
    }

    @Provider
    public TransferProcessStore transfers() {
        return locked(TransferProcessStore.class, new InMemoryTransferProcessStore(clock, operators));
    }

    private static <T> T locked(Class<T> type, T store) {
        InvocationHandler underLock = (proxy, method, arguments) -> {
            synchronized (store) {
                try {
                    return method.invoke(store, arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, underLock));
    }
}
